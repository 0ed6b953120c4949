#include "tracer/cuda/inject/driver.h"

#include <dlfcn.h>
#include <stddef.h>

driver_functions driver;

const char *driver_load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
#define LOAD_FUNCTION(name)                                                                        \
    if (!(driver.name = dlsym(library, #name)))                                                    \
        return #name;
    DRIVER_FUNCTIONS(LOAD_FUNCTION)
    return NULL;
}
