// Modules that describe themselves. A file adds itself with REGISTER and the linker gathers the
// list, so a new command, reader or policy edits no other file. Lists are in link order: by path.
#pragma once

#define REGISTER(list, object)                                                                     \
    static const void *const registered_##object __attribute__((used, section(#list))) = &(object)

// Put this at file scope before using the two below.
#define DECLARE_REGISTRY(list)                                                                     \
    extern const void *const list##_first[] __asm__("__start_" #list) __attribute__((weak));       \
    extern const void *const list##_end[] __asm__("__stop_" #list) __attribute__((weak))

#define REGISTRY_COUNT(list)                                                                       \
    (((uintptr_t)list##_end - (uintptr_t)list##_first) / sizeof(const void *))
#define REGISTRY_ITEM(list, index) (list##_first[index])
