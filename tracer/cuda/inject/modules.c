#include "tracer/cuda/inject/modules.h"

#include "tracer/cuda/cubin.h"

#include <search.h>

// Code cannot change under a running kernel, and that kernel may be waiting for the next one.
enum { PATCH_WAIT_SECONDS = 60, UNPATCH_WAIT_SECONDS = 2 };

struct traced_module {
    CUmodule handle;
    char *cubin; // until it is sent
    size_t cubin_bytes;
    uint32_t number;
    bool patched, has_run;
    void *kernels; // a search tree
};

// The handle by which the program launches a kernel, which need not be the kernel's own.
typedef struct {
    void *handle;
    traced_kernel *kernel;
} alias;

__asm__(".section .rodata\n.balign 16\npatch_code: .incbin \"" PATCH_CODE_FILE "\"\n.previous");
extern const char patch_code[] __attribute__((visibility("hidden")));

static const struct {
    Sanitizer_InstructionId instruction;
    const char *function;
} patches[] = {
    {SANITIZER_INSTRUCTION_BLOCK_EXIT, "patch_exit"},
    {SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "patch_global"},
    {SANITIZER_INSTRUCTION_LOCAL_MEMORY_ACCESS, "patch_local"},
    {SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "patch_smem"},
    {SANITIZER_INSTRUCTION_REMOTE_SHARED_MEMORY_ACCESS, "patch_smem"},
    {SANITIZER_INSTRUCTION_MATRIX_MEMORY_ACCESS, "patch_matrix"},
    {SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "patch_async_copy"},
    {SANITIZER_INSTRUCTION_BARRIER, "patch_barrier"},
    {SANITIZER_INSTRUCTION_BULK_COPY_GLOBAL_TO_SHARED, "patch_bulk_load"},
    {SANITIZER_INSTRUCTION_BULK_COPY_SHARED_TO_GLOBAL, "patch_bulk_store"},
    {SANITIZER_INSTRUCTION_BULK_REDUCTION_SHARED_TO_GLOBAL, "patch_bulk_reduce"},
#if HAS_TENSOR_PATCHES
    {SANITIZER_INSTRUCTION_TMA_LOAD, "patch_tensor_load"},
#endif
};

// Modules, kernels and aliases all start with their handle.
static int by_handle(const void *a, const void *b) {
    return ORDER_OF((uintptr_t) * (void *const *)a, (uintptr_t) * (void *const *)b);
}

static void *find_by_handle(void *const *tree, void *handle) {
    void **node = tfind(&handle, tree, by_handle);
    return node ? *node : NULL;
}

static void patch(traced_context *context, traced_module *module) {
    SanitizerResult result = SANITIZER_SUCCESS;
    if (!context->has_patch_code)
        result = sanitizerAddPatches(patch_code, context->handle);
    context->has_patch_code = result == SANITIZER_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(patches) && result == SANITIZER_SUCCESS; i++)
        result =
            sanitizerPatchInstructions(patches[i].instruction, module->handle, patches[i].function);
    if (result == SANITIZER_SUCCESS)
        result = sanitizerPatchModule(module->handle);
    module->patched = sanitizer_ok(context, result, "patch a module");
}

typedef struct {
    traced_context *context;
    bool patched;
    enum { UNKNOWN, IDLE, BUSY } device;
} change;

static void change_module(change *c, traced_module *module) {
    if (module->patched == c->patched)
        return;
    if (module->has_run && c->device == UNKNOWN)
        c->device =
            context_wait_idle(c->context, c->patched ? PATCH_WAIT_SECONDS : UNPATCH_WAIT_SECONDS)
                ? IDLE
                : BUSY;
    if (module->has_run && c->device == BUSY)
        return;
    if (c->patched)
        patch(c->context, module);
    else
        module->patched = sanitizerUnpatchModule(module->handle) != SANITIZER_SUCCESS;
}

static void change_each(const void *node, VISIT visit, void *c) {
    if (visit == postorder || visit == leaf)
        change_module(c, *(traced_module *const *)node);
}

void modules_set_patched(traced_context *context, traced_module *module, bool patched) {
    change c = {context, patched, UNKNOWN};
    context->patches_new_modules = patched;
    if (module)
        change_module(&c, module);
    else
        twalk_r(context->modules, change_each, &c);
}

// This loads the module's data, which within a launch callback would deadlock.
static void send_variables(traced_context *context, const traced_module *module) {
    symbol_list symbols = cubin_symbols(module->cubin, module->cubin_bytes);
    for (size_t i = 0; i < symbols.count; i++) {
        const char *name = symbols.items[i].name;
        CUdeviceptr address;
        size_t bytes;
        if (symbols.items[i].role != SYMBOL_VARIABLE ||
            driver.cuModuleGetGlobal_v2(&address, &bytes, module->handle, name) != CUDA_SUCCESS)
            continue;
        event_message variable = {WS_ALLOCATE, address, bytes, 0};
        link_tell(&context->link, MESSAGE_WITH_TEXT(MESSAGE_EVENT, variable, name));
    }
    free(symbols.items);
}

void module_loaded(traced_context *context, const Sanitizer_ResourceModuleData *loaded) {
    traced_module *module = NEW(traced_module, 1);
    module->handle = loaded->module;
    module->cubin_bytes = loaded->pCubin ? loaded->cubinSize : 0;
    module->cubin = NEW(char, module->cubin_bytes);
    if (loaded->pCubin)
        memcpy(module->cubin, loaded->pCubin, module->cubin_bytes);
    tsearch(module, &context->modules, by_handle);
    if (context->patches_new_modules)
        patch(context, module);
    send_variables(context, module);
}

static void free_kernel(void *kernel) {
    free(((traced_kernel *)kernel)->parameters.items);
    free(kernel);
}

static void free_module(void *item) {
    traced_module *module = item;
    tdestroy(module->kernels, free_kernel);
    free(module->cubin);
    free(module);
}

static void forget_aliases(traced_context *context) {
    tdestroy(context->aliases, free);
    context->aliases = NULL;
}

void module_unloading(traced_context *context, CUmodule handle) {
    traced_module *module = find_by_handle(&context->modules, handle);
    if (module) {
        forget_aliases(context);
        tdelete(module, &context->modules, by_handle);
        free_module(module);
    }
}

void modules_forget(traced_context *context) {
    forget_aliases(context);
    tdestroy(context->modules, free_module);
    context->modules = NULL;
}

bool kernel_name_wanted(traced_context *context, const char *name) {
    return link_ask(&context->link, message_with_text((message){.type = MESSAGE_MATCH}, name))
        .first;
}

const traced_kernel *kernel_of_call(traced_context *context, void *function) {
    const alias *known = find_by_handle(&context->aliases, function);
    return known ? known->kernel : NULL;
}

traced_kernel *kernel_of_launch(traced_context *context, const Sanitizer_LaunchData *launch,
                                void *function) {
    traced_module *module = find_by_handle(&context->modules, launch->module);
    if (!module) {
        link_report(&context->link, "Launches of %s are missing: the driver hid their code.",
                    launch->functionName);
        return NULL;
    }
    module->has_run = true;
    traced_kernel *kernel = find_by_handle(&module->kernels, launch->function);
    if (!kernel) {
        kernel = NEW(traced_kernel, 1);
        kernel->handle = launch->function;
        kernel->module = module;
        kernel->wanted = kernel_name_wanted(context, launch->functionName);
        tsearch(kernel, &module->kernels, by_handle);
    }
    if (function && !kernel_of_call(context, function)) {
        alias *known = NEW(alias, 1);
        *known = (alias){function, kernel};
        tsearch(known, &context->aliases, by_handle);
    }
    return kernel;
}

static void send_callee(traced_context *context, const traced_module *module, const char *name) {
    function_message callee = {.module = module->number};
    if (sanitizerGetFunctionPcAndSize(module->handle, name, &callee.pc, &callee.bytes) ==
        SANITIZER_SUCCESS)
        link_tell(&context->link, MESSAGE_WITH_TEXT(MESSAGE_CALLEE, callee, name));
}

static void send_module(traced_context *context, traced_module *module) {
    module->number = context->modules_sent++;
    link_tell(&context->link,
              (message){MESSAGE_MODULE, module->cubin, module->cubin_bytes, NULL, 0});
    symbol_list symbols = cubin_symbols(module->cubin, module->cubin_bytes);
    for (size_t i = 0; i < symbols.count; i++)
        if (symbols.items[i].role == SYMBOL_CALLEE)
            send_callee(context, module, symbols.items[i].name);
    free(symbols.items);
    free(module->cubin);
    module->cubin = NULL;
}

static uint32_t attribute(const traced_kernel *kernel, CUfunction_attribute which) {
    int value = 0;
    driver.cuFuncGetAttribute(&value, which, kernel->handle);
    return (uint32_t)value;
}

static void send_kernel(traced_context *context, traced_kernel *kernel, const char *name) {
    for (parameter_place next;
         driver.cuFuncGetParamInfo(kernel->handle, kernel->parameters.count, &next.offset,
                                   &next.bytes) == CUDA_SUCCESS;)
        VECTOR_PUSH(kernel->parameters, next);
    function_message function = {
        .module = kernel->module->number,
        .registers = attribute(kernel, CU_FUNC_ATTRIBUTE_NUM_REGS),
        .static_smem_bytes = attribute(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
        .sm_version = attribute(kernel, CU_FUNC_ATTRIBUTE_BINARY_VERSION),
        .parameters = (uint32_t)kernel->parameters.count,
    };
    sanitizerGetFunctionPcAndSize(kernel->module->handle, name, &function.pc, &function.bytes);
    link_tell(&context->link, MESSAGE_WITH_TEXT(MESSAGE_KERNEL, function, name));
    kernel->number = context->kernels_sent++;
    kernel->sent = true;
}

bool kernel_describe(traced_context *context, traced_kernel *kernel, const char *name) {
    if (!kernel->module->patched) {
        link_report(&context->link,
                    "A chosen launch is missing: its code could not be patched, perhaps because "
                    "earlier kernels ran on for more than %d s.",
                    PATCH_WAIT_SECONDS);
        return false;
    }
    if (kernel->module->cubin)
        send_module(context, kernel->module);
    if (!kernel->sent)
        send_kernel(context, kernel, name);
    return true;
}
