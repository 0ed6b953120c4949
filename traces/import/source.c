#include "traces/import/source.h"

#include <errno.h>
#include <inttypes.h>
#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <unistd.h>

enum { CHUNK_BYTES = 256 << 10, HEADROOM = 16 << 10, CHUNKS = 4 };

typedef struct {
    char *memory;  // room for an unfinished line from the chunk before, then the data
    ssize_t bytes; // 0 at the end of the file, -1 after a failure
    uint64_t consumed;
} chunk;

typedef struct chunk_queue {
    int descriptor;
    decoder *decoder;
    ws_error failure;
    chunk chunks[CHUNKS];
    size_t taken;
    // What was left of a chunk, and the next too if that outgrows the headroom.
    VECTOR(char) carried;
    uint64_t metered;
    bool ended, may_thread, threaded;
    _Atomic bool closing;
    pthread_t thread;
    sem_t filled, vacant;
} chunk_queue;

static void fill(chunk_queue *q, chunk *c) {
    if (!c->memory)
        c->memory = reallocate(NULL, HEADROOM + CHUNK_BYTES + 1, 1);
    c->bytes = decoder_read(q->decoder, c->memory + HEADROOM, CHUNK_BYTES, &q->failure);
    c->consumed = decoder_consumed(q->decoder);
}

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0)
        continue;
}

static void *fill_ahead(void *context) {
    chunk_queue *q = context;
    for (size_t i = 1, more = true; more; i++) {
        wait_for(&q->vacant);
        if (q->closing)
            break;
        fill(q, &q->chunks[i % CHUNKS]);
        more = q->chunks[i % CHUNKS].bytes > 0;
        sem_post(&q->filled);
    }
    return NULL;
}

// Gives up the chunk before. Without a thread, the first serves again and again.
static const chunk *take_chunk(chunk_queue *q) {
    if (q->taken == 1 && q->may_thread && q->chunks[0].bytes == CHUNK_BYTES)
        q->threaded = pthread_create(&q->thread, NULL, fill_ahead, q) == 0;
    chunk *c = &q->chunks[q->taken++ % (q->threaded ? CHUNKS : 1)];
    if (q->threaded) {
        sem_post(&q->vacant);
        wait_for(&q->filled);
    } else {
        fill(q, c);
    }
    return c;
}

static const chunk *join_next_chunk(source *in, size_t kept) {
    chunk_queue *q = in->queue;
    // Bytes that lie in `carried` already fit there, so this does not move them.
    VECTOR_RESERVE(q->carried, kept);
    if (in->next != q->carried.items)
        memmove(q->carried.items, in->next, kept);
    const chunk *c = take_chunk(q);
    size_t bytes = (size_t)MAX(c->bytes, 0);
    if (kept <= HEADROOM) {
        in->next = memcpy(c->memory + HEADROOM - kept, q->carried.items, kept);
    } else {
        VECTOR_RESERVE(q->carried, kept + bytes + 1);
        in->next = q->carried.items;
        memcpy(in->next + kept, c->memory + HEADROOM, bytes);
    }
    in->end = in->next + kept + bytes;
    *in->end = '\0';
    return c;
}

static bool line_too_long(source *in) {
    in->line_number++;
    return SOURCE_FAIL(in, "the line is longer than the limit of %d bytes", MAX_LINE_BYTES);
}

bool source_refill(source *in) {
    chunk_queue *q = in->queue;
    size_t kept = (size_t)(in->end - in->next);
    if (q->ended || in->failed)
        return false;
    if (kept > MAX_LINE_BYTES)
        return line_too_long(in);
    const chunk *c = join_next_chunk(in, kept);
    q->ended = c->bytes <= 0;
    progress_add(in->bar, c->consumed - q->metered);
    q->metered = c->consumed;
    return c->bytes < 0 ? SOURCE_FAIL(in, "%s", q->failure.message) : !q->ended;
}

source *source_open(file_span span, const char *name, progress *bar, ws_error *error) {
    source *in = NEW(source, 1);
    chunk_queue *q = NEW(chunk_queue, 1);
    *in =
        (source){.name = text_copy(name), .newline = '\n', .error = error, .bar = bar, .queue = q};
    q->descriptor = span.descriptor;
    VECTOR_RESERVE(q->carried, 1);
    in->next = in->end = q->carried.items;
    sem_init(&q->filled, 0, 0);
    sem_init(&q->vacant, 0, CHUNKS - 1);
    q->decoder = decoder_open(span, &q->failure);
    if (q->decoder) {
        // A thread that waits on a pipe could not be stopped after a failure.
        q->may_thread =
            span.seekable && decoder_is_compressed(q->decoder) && omp_get_max_threads() > 1;
        source_refill(in);
    } else {
        source_set_error(in, "%s", q->failure.message);
    }
    if (!in->failed)
        return in;
    source_close(in);
    return NULL;
}

void source_close(source *in) {
    if (!in)
        return;
    chunk_queue *q = in->queue;
    if (q->threaded) {
        q->closing = true;
        sem_post(&q->vacant);
        pthread_join(q->thread, NULL);
    }
    if (q->decoder)
        decoder_close(q->decoder);
    close(q->descriptor);
    for (size_t i = 0; i < CHUNKS; i++)
        free(q->chunks[i].memory);
    free(q->carried.items);
    free(q);
    free(in->name);
    free(in);
}

bool source_save(source *in, FILE *out) {
    do {
        size_t bytes = (size_t)(in->end - in->next);
        if (fwrite(in->next, 1, bytes, out) != bytes || fflush(out) != 0)
            return SOURCE_FAIL(in, "cannot write a copy: %s", strerror(errno));
        in->next = in->end;
    } while (source_refill(in));
    return !in->failed;
}

const char *source_take(source *in, size_t bytes) {
    while ((size_t)(in->end - in->next) < bytes)
        if (!source_refill(in))
            return NULL;
    in->next += bytes;
    return in->next - bytes;
}

void source_set_error(source *in, const char *format, ...) {
    if (in->failed)
        return;
    in->failed = true;
    char text[sizeof in->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *cut = in->unterminated ? "; the file ends within this line, so it may be cut" : "";
    if (in->line_number)
        error_set(in->error, "%s:%" PRIu64 ": %s%s", in->name, in->line_number, text, cut);
    else
        error_set(in->error, "%s: %s", in->name, text);
}

char *source_complete_line(source *in) {
    for (size_t searched = (size_t)(in->end - in->next); source_refill(in);) {
        size_t bytes = MIN((size_t)(in->end - in->next), MAX_LINE_BYTES + 1);
        char *end = memchr(in->next + searched, in->newline, bytes - searched);
        if (end)
            return end;
        searched = bytes;
    }
    if (in->failed || in->next == in->end)
        return NULL;
    in->unterminated = true;
    return in->end;
}

bool source_starts_with_lines(const source *in, bool (*is_valid)(const char *line)) {
    enum { LINES = 2 };
    size_t tested = 0;
    for (const char *at = in->next; tested < LINES && *(at = skip_space(at));) {
        char line[WORD_BYTES];
        int bytes = (int)strcspn(at, "\r\n");
        snprintf(line, sizeof line, "%.*s", bytes, at);
        if (*line != '#' && !is_valid(line))
            return false;
        tested += *line != '#';
        at += bytes;
    }
    return tested && strlen(in->next) == (size_t)(in->end - in->next);
}

void source_start_text(source *in) {
    if (starts_with(in->next, "\xef\xbb\xbf"))
        in->next += 3;
    size_t bytes = (size_t)(in->end - in->next);
    if (!memchr(in->next, '\n', bytes) && memchr(in->next, '\r', bytes))
        in->newline = '\r';
}
