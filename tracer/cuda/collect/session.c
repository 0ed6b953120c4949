#include "tracer/cuda/collect/session.h"

#include "base/demangle.h"
#include "tracer/cuda/collect/drain.h"

#include <search.h>
#include <sys/shm.h>
#include <unistd.h>

typedef struct {
    uint64_t begin, end;
} address_range;

typedef struct {
    const session_settings *settings;
    kernel_settings for_kernels;
    recording *trace;
    uint32_t context;
    range_list wanted_launches;
    ring *rings;
    drain *drain;
    VECTOR(captured_module *) modules;
    VECTOR(captured_kernel *) kernels;
    VECTOR(uint64_t) streams;
    void *allocations; // a search tree of address_range

    // The message in hand, followed by a zero byte. A handler that keeps it sets it to NULL.
    char *message;
    size_t message_bytes;
    reply answer;
} session;

static bool on_context(session *s, const char *label) {
    context_message *hello = (context_message *)s->message;
    hello->name[sizeof hello->name - 1] = '\0';
    hello->device.name = hello->name;
    hello->device.preset = NULL;
    s->context = recording_add_context(s->trace, &hello->device, label);
    s->for_kernels.sees_tensor_copies = hello->sees_tensor_copies;
    s->answer = (reply){session_is_selective(s->settings), s->settings->profiler_gated};
    return true;
}

static bool on_rings(session *s, const char *unused) {
    (void)unused;
    const rings_message *shared = (const rings_message *)s->message;
    struct shmid_ds segment;
    if (s->drain || !shared->count || shared->count > MAX_RINGS ||
        shmctl(shared->memory, IPC_STAT, &segment) != 0 ||
        segment.shm_segsz != shared->count * sizeof(ring))
        return false;
    s->rings = shmat(shared->memory, NULL, 0);
    if (s->rings == (void *)-1)
        return false;
    s->drain = drain_start(s->trace, s->rings, shared->count);
    s->answer.first = true;
    return true;
}

// ---- Memory ----

// Ranges that overlap are equal.
static int by_address(const void *left, const void *right) {
    const address_range *a = left, *b = right;
    return (a->begin >= b->end) - (b->begin >= a->end);
}

static address_range *allocation_within(const session *s, address_range range) {
    address_range **node = tfind(&range, &s->allocations, by_address);
    return node ? *node : NULL;
}

static void track_allocations(session *s, const event_message *event) {
    uint64_t bytes = event->kind == WS_ALLOCATE ? MAX(event->bytes, 1) : 1;
    address_range range = {event->address, event->address + bytes};
    for (address_range *old; (old = allocation_within(s, range));) {
        tdelete(old, &s->allocations, by_address);
        free(old);
    }
    if (event->kind == WS_ALLOCATE)
        tsearch(memcpy(NEW(address_range, 1), &range, sizeof range), &s->allocations, by_address);
}

static bool on_event(session *s, const char *name) {
    const event_message *event = (const event_message *)s->message;
    if (event->kind == WS_ALLOCATE || event->kind == WS_FREE)
        track_allocations(s, event);
    char *plain = *name ? demangle(name) : NULL;
    if (!recording_stopped(s->trace))
        ws_write_event(s->trace->writer, &(ws_event){event->kind, s->context, event->address,
                                                     event->bytes, event->source, plain});
    free(plain);
    return true;
}

// ---- Code ----

static bool on_module(session *s, const char *unused) {
    (void)unused;
    captured_module *module = NEW(captured_module, 1);
    module->cubin = s->message;
    module->cubin_bytes = s->message_bytes;
    s->message = NULL;
    VECTOR_PUSH(s->modules, module);
    return true;
}

static bool on_callee(session *s, const char *name) {
    const function_message *info = (const function_message *)s->message;
    if (info->module >= s->modules.count)
        return false;
    VECTOR_PUSH(s->modules.items[info->module]->callees, (device_function){*info, text_copy(name)});
    return true;
}

static bool on_kernel(session *s, const char *name) {
    const function_message *info = (const function_message *)s->message;
    if (info->module >= s->modules.count)
        return false;
    VECTOR_PUSH(s->kernels, kernel_new(&s->for_kernels, s->modules.items[info->module],
                                       (device_function){*info, text_copy(name)}));
    return true;
}

// ---- Launches ----

static bool on_match(session *s, const char *name) {
    s->answer.first = selection_wants_kernel(&s->settings->wanted, name);
    return true;
}

static bool on_range(session *s, const char *unused) {
    (void)unused;
    uint64_t number = *(const uint64_t *)s->message;
    const range_list *ranges = &s->wanted_launches;
    s->answer = (reply){ranges->count ? UINT64_MAX : 1, UINT64_MAX};
    for (size_t i = 0; i < ranges->count; i++)
        if (ranges->items[i].last >= number && ranges->items[i].first < s->answer.first)
            s->answer = (reply){ranges->items[i].first, ranges->items[i].last};
    return true;
}

// Handles differ from run to run, so streams are numbered as they are first used.
static uint64_t stream_number(session *s, uint64_t handle) {
    for (size_t i = s->streams.count; i-- > 0;)
        if (s->streams.items[i] == handle)
            return i;
    VECTOR_PUSH(s->streams, handle);
    return s->streams.count - 1;
}

// A pointer within a struct is named by its offset: "graph.8".
static ws_argument argument_of(const captured_kernel *kernel, parameter_word word) {
    const char *name = kernel_parameter_name(kernel, word.parameter);
    bool in_struct = name && word.parameter_bytes > sizeof word.value;
    return (ws_argument){word.parameter, word.value,
                         in_struct ? text_format("%s.%u", name, word.offset) : text_copy(name)};
}

static bool on_launch(session *s, const char *more) {
    const launch_message *sent = (const launch_message *)s->message;
    if (!s->drain || sent->kernel >= s->kernels.count)
        return false;
    captured_kernel *kernel = s->kernels.items[sent->kernel];
    const parameter_word *words = (const parameter_word *)more;
    size_t word_count = (s->message_bytes - sizeof *sent) / sizeof *words;
    ws_argument *arguments = NEW(ws_argument, word_count);
    ws_launch launch = kernel_launch(kernel);
    launch.context = s->context;
    launch.stream = stream_number(s, sent->stream);
    memcpy(launch.grid, sent->grid, sizeof launch.grid);
    memcpy(launch.block, sent->block, sizeof launch.block);
    launch.arguments = arguments;
    for (size_t i = 0; i < word_count; i++)
        if (allocation_within(s, (address_range){words[i].value, words[i].value + 1}))
            arguments[launch.argument_count++] = argument_of(kernel, words[i]);
    s->answer.first = drain_begin_launch(s->drain, &launch, kernel);
    for (uint32_t i = 0; i < launch.argument_count; i++)
        free((char *)arguments[i].name);
    free(arguments);
    return true;
}

static bool on_settle(session *s, const char *unused) {
    (void)unused;
    s->answer.first = s->drain ? drain_settle(s->drain) : 0;
    return true;
}

static bool on_problem(session *s, const char *text) {
    recording_note(s->trace, "%s", text);
    return true;
}

// ---- The connection ----

// A handler is given the bytes after the message's struct, and is false for an impossible message.
static const struct {
    bool (*handle)(session *s, const char *more);
    size_t fixed_bytes;
    bool replies;
} handlers[MESSAGE_TYPES] = {
    [MESSAGE_CONTEXT] = {on_context, sizeof(context_message), true},
    [MESSAGE_RINGS] = {on_rings, sizeof(rings_message), true},
    [MESSAGE_EVENT] = {on_event, sizeof(event_message), false},
    [MESSAGE_MODULE] = {on_module, 0, false},
    [MESSAGE_CALLEE] = {on_callee, sizeof(function_message), false},
    [MESSAGE_KERNEL] = {on_kernel, sizeof(function_message), false},
    [MESSAGE_MATCH] = {on_match, 0, true},
    [MESSAGE_RANGE] = {on_range, sizeof(uint64_t), true},
    [MESSAGE_LAUNCH] = {on_launch, sizeof(launch_message), true},
    [MESSAGE_SETTLE] = {on_settle, 0, true},
    [MESSAGE_PROBLEM] = {on_problem, 0, false},
};

static bool refuse(session *s, uint64_t type) {
    recording_note(s->trace,
                   "Launches may be missing: the tracer's message of type %u could not "
                   "be followed. Are it and warpsight from the same build?",
                   (unsigned)type);
    return false;
}

static bool serve_message(session *s, int connection) {
    message_header header;
    if (!socket_receive(connection, &header, sizeof header))
        return false;
    if (header.type >= MESSAGE_TYPES || header.bytes < handlers[header.type].fixed_bytes ||
        header.bytes > UINT32_MAX)
        return refuse(s, header.type);
    free(s->message);
    s->message = NEW(char, header.bytes + 1);
    s->message_bytes = header.bytes;
    s->answer = (reply){0};
    if (!socket_receive(connection, s->message, header.bytes))
        return false;
    if (!handlers[header.type].handle(s, s->message + handlers[header.type].fixed_bytes))
        return refuse(s, header.type);
    return !handlers[header.type].replies || socket_send(connection, &s->answer, sizeof s->answer);
}

static void end_session(session *s) {
    if (s->drain) {
        drain_stop(s->drain);
        shmdt(s->rings);
    }
    for (size_t i = 0; i < s->kernels.count; i++)
        kernel_free(s->kernels.items[i]);
    for (size_t i = 0; i < s->modules.count; i++)
        module_free(s->modules.items[i]);
    tdestroy(s->allocations, free);
    free(s->kernels.items);
    free(s->modules.items);
    free(s->streams.items);
    free(s->wanted_launches.items);
    free(s->message);
}

void session_serve(int connection, const session_settings *settings, recording *trace) {
    session s = {.settings = settings,
                 .for_kernels = {trace, settings->nvdisasm, settings->with_source, false},
                 .trace = trace};
    if (settings->wanted.launches)
        range_list_parse(settings->wanted.launches, 1, &s.wanted_launches, &(ws_error){0});
    while (serve_message(&s, connection)) {
    }
    end_session(&s);
    close(connection);
}
