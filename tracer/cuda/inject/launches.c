#include "tracer/cuda/inject/launches.h"

#include "tracer/cuda/inject/modules.h"

typedef VECTOR(parameter_word) word_list;

atomic_bool profiler_started;

// Held through a launch call that may change code, which must not happen under another's launch.
static pthread_mutex_t changing_lock = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local struct {
    launch_call call; // which the launch callback is not told
    bool holds_changing_lock;
    bool has_ticket; // for the graph that is being launched
    uint32_t ticket;
} this_thread;

// ---- Choosing ----

static bool is_candidate(const traced_context *context, bool name_wanted) {
    return name_wanted && context->state && !context->stopped &&
           (!context->profiler_gated || profiler_started);
}

static bool next_number_wanted(traced_context *context) {
    uint64_t number = context->matching_launches + 1;
    if (number > context->wanted_range.second)
        context->wanted_range =
            link_ask(&context->link, MESSAGE_WITH_TEXT(MESSAGE_RANGE, number, NULL));
    return number >= context->wanted_range.first;
}

static bool count_and_choose(traced_context *context, const traced_kernel *kernel) {
    if (!is_candidate(context, kernel->wanted))
        return false;
    bool chosen = next_number_wanted(context);
    context->matching_launches++;
    return chosen;
}

// A launch call takes either kind of handle. The name that its callback is given cannot be used:
// for cuLaunchKernelEx, it is a stray pointer.
static bool may_be_wanted(traced_context *context, void *function) {
    const char *name;
    bool named = driver.cuFuncGetName(&name, function) == CUDA_SUCCESS ||
                 driver.cuKernelGetName(&name, function) == CUDA_SUCCESS;
    return !named || kernel_name_wanted(context, name);
}

// Patched code is slow even when it records nothing, so other launches run without patches.
static void patch_for_call(traced_context *context, void *function) {
    const traced_kernel *known = kernel_of_call(context, function);
    bool name_wanted = known ? known->wanted : may_be_wanted(context, function);
    modules_set_patched(context, known ? known->module : NULL,
                        is_candidate(context, name_wanted) && next_number_wanted(context));
}

void launch_call_entered(traced_context *context, launch_call call) {
    this_thread.call = call;
    if (!context_prepare(context) || !(context->selective || context->stopped))
        return;
    pthread_mutex_lock(&changing_lock);
    this_thread.holds_changing_lock = true;
    pthread_mutex_lock(&tracing_lock);
    if (!context->uses_graphs)
        patch_for_call(context, call.function);
    pthread_mutex_unlock(&tracing_lock);
}

void launch_call_left(void) {
    if (this_thread.holds_changing_lock)
        pthread_mutex_unlock(&changing_lock);
    this_thread.holds_changing_lock = false;
    this_thread.call = (launch_call){0};
}

void graph_building(traced_context *context) {
    if (!context_prepare(context) || context->uses_graphs)
        return;
    pthread_mutex_lock(&changing_lock);
    pthread_mutex_lock(&tracing_lock);
    context->uses_graphs = true;
    modules_set_patched(context, NULL, true);
    pthread_mutex_unlock(&tracing_lock);
    pthread_mutex_unlock(&changing_lock);
}

// ---- Describing ----

static const char *packed_arguments(void **extra) {
    for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2)
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            return extra[1];
    return NULL;
}

// Structs are searched too: libraries pass their tensors inside them.
static word_list parameter_words(const traced_kernel *kernel, const launch_call *call) {
    word_list words = {0};
    const char *packed = packed_arguments(call->extra);
    for (uint32_t i = 0; (packed || call->each) && i < kernel->parameters.count; i++) {
        parameter_place place = kernel->parameters.items[i];
        const char *value = packed ? packed + place.offset : call->each[i];
        parameter_word word = {.parameter = i, .parameter_bytes = (uint16_t)place.bytes};
        for (; word.offset + sizeof word.value <= place.bytes; word.offset += sizeof word.value) {
            memcpy(&word.value, value + word.offset, sizeof word.value);
            VECTOR_PUSH(words, word);
        }
    }
    return words;
}

// Returns the launch's slot, or 0.
static uint32_t announce(traced_context *context, const traced_kernel *kernel,
                         const Sanitizer_LaunchData *launch, const launch_call *call) {
    launch_message fixed = {
        .stream = (uintptr_t)launch->hStream,
        .kernel = kernel->number,
        .grid = {launch->gridDim_x, launch->gridDim_y, launch->gridDim_z},
        .block = {launch->blockDim_x, launch->blockDim_y, launch->blockDim_z},
    };
    word_list words = parameter_words(kernel, call);
    uint64_t slot =
        link_ask(&context->link, (message){MESSAGE_LAUNCH, &fixed, sizeof fixed, words.items,
                                           words.count * sizeof(parameter_word)})
            .first;
    free(words.items);
    context->stopped = !slot;
    context->unsettled = true;
    return (uint32_t)slot;
}

// Returns the launch's slot, or 0 if it is not to be traced.
static uint32_t admit(traced_context *context, const Sanitizer_LaunchData *launch,
                      const launch_call *call) {
    traced_kernel *kernel = kernel_of_launch(context, launch, call->function);
    return kernel && count_and_choose(context, kernel) &&
                   kernel_describe(context, kernel, launch->functionName)
               ? announce(context, kernel, launch, call)
               : 0;
}

static void give_to_patches(traced_context *context, const Sanitizer_LaunchData *launch,
                            const void *pointer) {
    SanitizerResult result =
        sanitizerSetLaunchCallbackData(launch->hLaunch, launch->function, launch->hStream, pointer);
    if (pointer)
        sanitizer_ok(context, result, "mark a launch");
}

void launch_beginning(const Sanitizer_LaunchData *launch) {
    traced_context *context = context_find(launch->context);
    if (!context || !context_prepare(context))
        return;
    pthread_mutex_lock(&tracing_lock);
    uint32_t slot = admit(context, launch, &this_thread.call);
    give_to_patches(context, launch, slot ? &context->state->exited_threads[slot] : NULL);
    pthread_mutex_unlock(&tracing_lock);
}

// ---- Graphs ----

void graph_launch_beginning(void) {
    this_thread.has_ticket = false;
}

// The ticket makes a graph's entries follow those of the graph before it, which may still be
// running.
static void enter_graph_kernel(traced_context *context, const Sanitizer_LaunchData *launch,
                               uint32_t slot) {
    uint32_t *entries = context->state->graph_entries;
    if (!this_thread.has_ticket)
        this_thread.ticket = graph_entry_index(context->graph_kernels, -launch->gridId);
    this_thread.has_ticket = true;
    context->graph_kernels++;
    uint32_t entry = graph_entry(this_thread.ticket, slot);
    uint32_t *place = &entries[graph_entry_index(this_thread.ticket, launch->gridId)];
    // On the kernel's own stream: a branch does not wait for work added to the graph's by now.
    if (slot)
        sanitizer_ok(context,
                     sanitizerMemcpyHostToDeviceAsync(place, &entry, sizeof entry, launch->hStream),
                     "mark a graph's kernel");
    give_to_patches(context, launch, &entries[this_thread.ticket]);
}

void graph_kernel_beginning(const Sanitizer_GraphNodeLaunchData *node) {
    const Sanitizer_LaunchData *launch = &node->launchData;
    traced_context *context = context_find(launch->context);
    if (!context || !context_prepare(context))
        return;
    CUDA_KERNEL_NODE_PARAMS given = {0}; // and none, if the program has destroyed the graph
    driver.cuGraphKernelNodeGetParams_v2(node->node, &given);
    launch_call call = {NULL, given.kernelParams, given.extra};
    pthread_mutex_lock(&tracing_lock);
    enter_graph_kernel(context, launch, admit(context, launch, &call));
    pthread_mutex_unlock(&tracing_lock);
}
