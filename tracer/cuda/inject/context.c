#include "tracer/cuda/inject/context.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

// A kernel may be meant to run until its process ends.
enum { EXIT_WAIT_SECONDS = 60 };

pthread_mutex_t tracing_lock = PTHREAD_MUTEX_INITIALIZER;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(traced_context *) contexts;

bool sanitizer_ok(traced_context *context, SanitizerResult result, const char *purpose) {
    if (result == SANITIZER_SUCCESS)
        return true;
    const char *cause = "unknown error";
    sanitizerGetResultString(result, &cause);
    link_report(&context->link, "Launches are missing: the Sanitizer API could not %s (%s).",
                purpose, cause);
    return false;
}

static uint32_t attribute(CUdevice device, CUdevice_attribute which) {
    int value = 0;
    driver.cuDeviceGetAttribute(&value, which, device);
    return (uint32_t)value;
}

static void introduce(traced_context *context, CUdevice gpu) {
    context_message hello = {.sees_tensor_copies = HAS_TENSOR_PATCHES};
    driver.cuDeviceGetName(hello.name, sizeof hello.name, gpu);
    hello.device = (ws_device){
        .sm_version = 10 * attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                      attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        .sms = attribute(gpu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .threads_per_sm = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        .blocks_per_sm = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
        .registers_per_sm = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
        .smem_per_sm = attribute(gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .smem_reserved_per_block =
            attribute(gpu, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
        .l2_bytes = attribute(gpu, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
    };
    char *label = text_format("%s (process %d) on GPU %d", program_invocation_short_name,
                              (int)getpid(), (int)gpu);
    reply choice = link_ask(&context->link, MESSAGE_WITH_TEXT(MESSAGE_CONTEXT, hello, label));
    context->selective = choice.first;
    context->patches_new_modules = !context->selective;
    context->profiler_gated = choice.second;
    free(label);
}

// A forked child cannot use its parent's contexts, and must not keep their connections open.
static void forget_contexts(void) {
    for (size_t i = 0; i < contexts.count; i++)
        close(contexts.items[i]->link.socket);
    contexts.count = 0;
    pthread_mutex_init(&list_lock, NULL);
}

static traced_context *context_at(size_t index) {
    pthread_mutex_lock(&list_lock);
    traced_context *context = index < contexts.count ? contexts.items[index] : NULL;
    pthread_mutex_unlock(&list_lock);
    return context;
}

static void finish_contexts(void) {
    traced_context *context;
    for (size_t i = 0; (context = context_at(i)); i++)
        context_finish(context);
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_contexts);
}

// By the first launch the CUDA runtime has registered its own clean-up, so ours runs before it.
static void watch_exit(void) {
    atexit(finish_contexts);
}

void context_created(CUcontext handle, CUdevice device) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    traced_context *context = NEW(traced_context, 1);
    context->handle = handle;
    if (!link_open(&context->link)) {
        free(context);
        return;
    }
    const char *missing = driver_load();
    if (missing) {
        link_report(&context->link, "The CUDA driver is too old: it lacks %s.", missing);
        context_destroyed(context);
        return;
    }
    introduce(context, device);
    pthread_mutex_lock(&list_lock);
    VECTOR_PUSH(contexts, context);
    pthread_mutex_unlock(&list_lock);
}

void context_destroyed(traced_context *context) {
    pthread_mutex_lock(&list_lock);
    for (size_t i = 0; i < contexts.count; i++)
        if (contexts.items[i] == context)
            contexts.items[i] = contexts.items[--contexts.count];
    pthread_mutex_unlock(&list_lock);
    link_close(&context->link);
    free(context);
}

traced_context *context_find(CUcontext handle) {
    if (!handle && driver.cuCtxGetCurrent)
        driver.cuCtxGetCurrent(&handle);
    traced_context *found = NULL;
    pthread_mutex_lock(&list_lock);
    for (size_t i = 0; i < contexts.count; i++)
        if (contexts.items[i]->handle == handle)
            found = contexts.items[i];
    pthread_mutex_unlock(&list_lock);
    return found;
}

static bool map_rings(traced_context *context, device_state *initial) {
    collector_link *link = &context->link;
    CUdeviceptr mapped = 0;
    CUresult result = driver.cuMemHostRegister_v2(link->rings, link->ring_count * sizeof(ring),
                                                  CU_MEMHOSTREGISTER_DEVICEMAP);
    if (result == CUDA_SUCCESS)
        result = driver.cuMemHostGetDevicePointer_v2(&mapped, link->rings, 0);
    if (result != CUDA_SUCCESS)
        link_report(link, "A context was not traced: CUDA error %d on pinning memory.", result);
    initial->rings = (ring *)mapped;
    initial->ring_count = link->ring_count;
    return result == CUDA_SUCCESS;
}

static device_state *upload_state(traced_context *context, device_state *initial) {
    char *room;
    if (!sanitizer_ok(context,
                      sanitizerAlloc(context->handle, (void **)&room,
                                     DEVICE_STATE_ALIGNMENT + sizeof *initial),
                      "allocate device memory"))
        return NULL;
    void *state = room + (-(uintptr_t)room & (DEVICE_STATE_ALIGNMENT - 1));
    SanitizerResult result =
        sanitizerMemcpyHostToDeviceAsync(state, initial, sizeof *initial, NULL);
    if (result == SANITIZER_SUCCESS)
        result = sanitizerStreamSynchronize(NULL);
    return sanitizer_ok(context, result, "copy to the device") ? state : NULL;
}

bool context_prepare(traced_context *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (context->prepared)
        return context->state;
    pthread_mutex_lock(&tracing_lock);
    if (!context->prepared) {
        pthread_once(&once, watch_exit);
        device_state *initial = NEW(device_state, 1);
        driver.cuCtxPushCurrent_v2(context->handle);
        driver.cuEventCreate(&context->idle_event, CU_EVENT_DISABLE_TIMING);
        if (link_share_rings(&context->link) && map_rings(context, initial))
            context->state = upload_state(context, initial);
        driver.cuCtxPopCurrent_v2(NULL);
        free(initial);
        context->prepared = true;
    }
    pthread_mutex_unlock(&tracing_lock);
    return context->state;
}

// After a fault these calls fail, and nothing is running either.
bool context_wait_idle(traced_context *context, unsigned seconds) {
    CUresult recorded = driver.cuCtxRecordEvent(context->handle, context->idle_event);
    if (recorded != CUDA_SUCCESS)
        return true;
    for (time_t start = time(NULL);
         driver.cuEventQuery(context->idle_event) == CUDA_ERROR_NOT_READY; usleep(20))
        if (time(NULL) - start > seconds)
            return false;
    return true;
}

void context_settle(traced_context *context) {
    if (atomic_exchange(&context->unsettled, false))
        context->unsettled |=
            link_ask(&context->link, (message){.type = MESSAGE_SETTLE}).first != 0;
}

void context_finish(traced_context *context) {
    context_settle(context);
    if (context->unsettled)
        context_wait_idle(context, EXIT_WAIT_SECONDS);
    context_settle(context);
}
