// The entry to the library that `warpsight capture` preloads: it subscribes to the Sanitizer API's
// callbacks and hands each to the part that it concerns.
#include "tracer/cuda/inject/launches.h"
#include "tracer/cuda/inject/modules.h"

// ---- Memory ----

static void tell_event(CUcontext handle, event_message event) {
    traced_context *context = context_find(handle);
    if (context)
        link_tell(&context->link, MESSAGE_WITH_TEXT(MESSAGE_EVENT, event, NULL));
}

// A module's variables are announced one by one, with their names.
static void on_allocation(ws_event_kind kind, const Sanitizer_ResourceMemoryData *memory) {
    if (!(memory->flags & SANITIZER_MEMORY_FLAG_MODULE))
        tell_event(memory->context, (event_message){kind, memory->address, memory->size, 0});
}

static void tell_rows(CUcontext handle, event_message row, uint64_t rows, uint64_t pitch,
                      uint64_t source_pitch) {
    if (rows > 1 && pitch == row.bytes && (!source_pitch || source_pitch == pitch)) {
        row.bytes *= rows;
        rows = 1;
    }
    for (uint64_t i = 0; i < MAX(rows, 1); i++, row.address += pitch, row.source += source_pitch)
        tell_event(handle, row);
}

static void on_copy(const Sanitizer_MemcpyData *copy) {
    uint64_t rows = MAX(copy->height, 1) * MAX(copy->depth, 1);
    uint64_t bytes = rows > 1 ? copy->width : copy->size;
    if (copy->direction == SANITIZER_MEMCPY_DIRECTION_HOST_TO_DEVICE)
        tell_rows(copy->dstContext, (event_message){WS_COPY_TO_DEVICE, copy->dstAddress, bytes, 0},
                  rows, copy->dstPitch, 0);
    else if (copy->direction == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_HOST)
        tell_rows(copy->srcContext, (event_message){WS_COPY_TO_HOST, copy->srcAddress, bytes, 0},
                  rows, copy->srcPitch, 0);
    else if (copy->direction == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_DEVICE)
        tell_rows(copy->dstContext,
                  (event_message){WS_COPY_ON_DEVICE, copy->dstAddress, bytes, copy->srcAddress},
                  rows, copy->dstPitch, copy->srcPitch);
}

static void on_fill(const Sanitizer_MemsetData *fill) {
    tell_rows(fill->context, (event_message){WS_FILL, fill->address, fill->width, 0}, fill->height,
              fill->pitch, 0);
}

// ---- Contexts and modules ----

static void on_module(Sanitizer_CallbackId id, const Sanitizer_ResourceModuleData *module) {
    traced_context *context = context_find(module->context);
    if (!context)
        return;
    pthread_mutex_lock(&tracing_lock);
    if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED)
        module_loaded(context, module);
    else
        module_unloading(context, module->module);
    pthread_mutex_unlock(&tracing_lock);
}

static void on_context_ending(Sanitizer_CallbackId id, const Sanitizer_ResourceContextData *data) {
    traced_context *context = context_find(data->context);
    if (context && id == SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        context_finish(context);
    } else if (context) {
        modules_forget(context);
        context_destroyed(context);
    }
}

static void on_resource(Sanitizer_CallbackId id, const void *data) {
    const Sanitizer_ResourceContextData *context = data;
    switch (id) {
    case SANITIZER_CBID_RESOURCE_CONTEXT_CREATION_FINISHED:
        context_created(context->context, context->device);
        break;
    case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
    case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_FINISHED:
        on_context_ending(id, context);
        break;
    case SANITIZER_CBID_RESOURCE_MODULE_LOADED:
    case SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING:
        on_module(id, data);
        break;
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC:
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC:
    case SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC:
        on_allocation(WS_ALLOCATE, data);
        break;
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_FREE:
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_FREE:
    case SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC:
        on_allocation(WS_FREE, data);
        break;
    default:
        break;
    }
}

static void on_synchronized(const Sanitizer_SynchronizeData *data) {
    traced_context *context = context_find(data->context);
    if (context)
        context_settle(context);
}

// ---- Launches ----

static void on_graph_node(const Sanitizer_GraphNodeLaunchData *node) {
    if (node->isGraphUpload)
        return;
    if (node->nodeType == CU_GRAPH_NODE_TYPE_KERNEL)
        graph_kernel_beginning(node);
    else if (node->nodeType == CU_GRAPH_NODE_TYPE_MEMCPY)
        on_copy(&node->memcpyData);
    else if (node->nodeType == CU_GRAPH_NODE_TYPE_MEMSET)
        on_fill(&node->memsetData);
    else if (node->nodeType == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        on_allocation(WS_ALLOCATE, &node->memAllocData);
    else if (node->nodeType == CU_GRAPH_NODE_TYPE_MEM_FREE)
        tell_event(NULL, (event_message){WS_FREE, node->memFreeAddress, 0, 0});
}

// A callback gets a call's parameters as a struct, here with the names of cuda.h. NVIDIA's header
// for these compiles only with the toolkit of its own release. A cooperative launch has no `extra`.
typedef struct {
    CUfunction f;
    unsigned gridDim[3], blockDim[3], sharedMemBytes;
    CUstream hStream;
    void **kernelParams, **extra;
} launch_parameters;

typedef struct {
    const CUlaunchConfig *config;
    CUfunction f;
    void **kernelParams, **extra;
} extended_launch_parameters;

static launch_call launch_call_of(const Sanitizer_CallbackData *call) {
    if (strstr(call->functionName, "KernelEx")) {
        const extended_launch_parameters *p = call->functionParams;
        return (launch_call){p->f, p->kernelParams, p->extra};
    }
    const launch_parameters *p = call->functionParams;
    bool has_extra = !strstr(call->functionName, "Cooperative");
    return (launch_call){p->f, p->kernelParams, has_extra ? p->extra : NULL};
}

static const Sanitizer_CallbackId watched_calls[] = {
    SANITIZER_CBID_DRIVER_API_cuLaunchKernel,
    SANITIZER_CBID_DRIVER_API_cuLaunchKernel_ptsz,
    SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx,
    SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx_ptsz,
    SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel,
    SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel_ptsz,
    SANITIZER_CBID_DRIVER_API_cuProfilerStart,
    SANITIZER_CBID_DRIVER_API_cuProfilerStop,
    SANITIZER_CBID_DRIVER_API_cuGraphCreate,
    SANITIZER_CBID_DRIVER_API_cuGraphInstantiateWithFlags,
    SANITIZER_CBID_DRIVER_API_cuStreamBeginCapture_v2,
    SANITIZER_CBID_DRIVER_API_cuStreamBeginCapture_v2_ptsz,
};

static void on_driver_call(const Sanitizer_CallbackData *call) {
    bool is_launch = strstr(call->functionName, "cuLaunch");
    if (call->callbackSite == SANITIZER_API_EXIT) {
        if (is_launch)
            launch_call_left();
        return;
    }
    traced_context *context = context_find(call->context);
    if (strstr(call->functionName, "cuProfiler"))
        profiler_started = strstr(call->functionName, "Start") != NULL;
    else if (context && is_launch)
        launch_call_entered(context, launch_call_of(call));
    else if (context)
        graph_building(context);
}

static void on_callback(void *unused, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                        const void *data) {
    static _Thread_local bool inside; // our own CUDA calls come back here
    (void)unused;
    if (inside)
        return;
    inside = true;
    if (domain == SANITIZER_CB_DOMAIN_DRIVER_API)
        on_driver_call(data);
    else if (domain == SANITIZER_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
    else if (domain == SANITIZER_CB_DOMAIN_SYNCHRONIZE)
        on_synchronized(data);
    else if (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == SANITIZER_CBID_LAUNCH_BEGIN)
        launch_beginning(data);
    else if (domain == SANITIZER_CB_DOMAIN_GRAPHS && id == SANITIZER_CBID_GRAPHS_LAUNCH_BEGIN)
        graph_launch_beginning();
    else if (domain == SANITIZER_CB_DOMAIN_GRAPHS && id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN)
        on_graph_node(data);
    else if (domain == SANITIZER_CB_DOMAIN_MEMCPY && id == SANITIZER_CBID_MEMCPY_STARTING)
        on_copy(data);
    else if (domain == SANITIZER_CB_DOMAIN_MEMSET)
        on_fill(data);
    inside = false;
}

static void report_no_subscription(SanitizerResult result) {
    collector_link link;
    const char *cause = "unknown error";
    sanitizerGetResultString(result, &cause);
    if (link_open(&link)) {
        link_report(&link,
                    "The Sanitizer API did not start (%s). It needs an NVIDIA driver, and "
                    "cannot run beside a profiler or debugger.",
                    cause);
        link_close(&link);
    }
}

__attribute__((constructor)) static void subscribe(void) {
    static const Sanitizer_CallbackDomain domains[] = {
        SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CB_DOMAIN_SYNCHRONIZE, SANITIZER_CB_DOMAIN_LAUNCH,
        SANITIZER_CB_DOMAIN_GRAPHS,   SANITIZER_CB_DOMAIN_MEMCPY,      SANITIZER_CB_DOMAIN_MEMSET,
    };
    Sanitizer_SubscriberHandle subscriber;
    SanitizerResult result = sanitizerSubscribe(&subscriber, on_callback, NULL);
    if (result != SANITIZER_SUCCESS) {
        report_no_subscription(result);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        sanitizerEnableDomain(1, subscriber, domains[i]);
    for (size_t i = 0; i < COUNT_OF(watched_calls); i++)
        sanitizerEnableCallback(1, subscriber, SANITIZER_CB_DOMAIN_DRIVER_API, watched_calls[i]);
}
