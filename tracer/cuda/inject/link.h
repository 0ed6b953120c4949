// A context's connection to the collector. It knows nothing of CUDA, and any thread may use it.
// Once the collector has gone, messages are dropped and replies are zeros.
#pragma once

#include "tracer/cuda/protocol.h"
#include "tracer/cuda/ring.h"

#include <pthread.h>

typedef struct {
    int socket;
    pthread_mutex_t lock;
    ring *rings;
    uint32_t ring_count;
    pthread_t watcher;
} collector_link;

// False if no collector is listening.
bool link_open(collector_link *link);
// The device must be done with the rings.
void link_close(collector_link *link);

// Makes the rings and has the collector drain them. Should it die, they stop holding up the device.
bool link_share_rings(collector_link *link);

typedef struct {
    message_type type;
    const void *fixed;
    size_t fixed_bytes;
    const void *more;
    size_t more_bytes;
} message;

// `object` is the type's struct; `text` may be NULL.
#define MESSAGE_WITH_TEXT(type, object, text)                                                      \
    message_with_text((message){type, &(object), sizeof(object), NULL, 0}, text)

static inline message message_with_text(message m, const char *text) {
    m.more = text;
    m.more_bytes = text ? strlen(text) : 0;
    return m;
}

void link_tell(collector_link *link, message m);
reply link_ask(collector_link *link, message m);
// Puts a caveat in the trace and before the user.
void link_report(collector_link *link, const char *format, ...) PRINTF_LIKE(2);
