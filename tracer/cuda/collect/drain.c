#include "tracer/cuda/collect/drain.h"

#include "base/demangle.h"
#include "tracer/cuda/collect/copies.h"
#include "traces/wst/writer.h"

#include <stdio.h>
#include <unistd.h>

enum {
    BATCH_WORDS = RING_WORDS / 16, // read between two reports of the tail
    CACHED_SITES = 1 << 12,
    POLL_MICROSECONDS = 20,
    NOTED_NAME_WIDTH = 60,
};

typedef struct {
    ws_open_launch *launch;
    captured_kernel *kernel;
    ws_stream *streams[MAX_RINGS]; // each opened at its ring's first record
    _Atomic uint32_t rings_unfinished;
} running_launch;

typedef struct {
    const captured_kernel *kernel;
    uint64_t pc;
    uint32_t shape, site;
} cached_site;

typedef struct {
    drain *owner;
    uint32_t number;
    ring *ring;
    uint64_t position;
    pthread_t thread;
    _Atomic uint64_t batches, times_empty;
    packet_header header; // of the packet in hand
    running_launch *launch;
    cached_site sites[CACHED_SITES];
    running_launch *_Atomic slots[LAUNCH_SLOTS]; // those that have not finished in this ring
} ring_reader;

struct drain {
    recording *trace;
    uint32_t ring_count, last_slot;
    ring_reader *readers;
    pthread_mutex_t lock; // for the readers' sleep while nothing is running
    pthread_cond_t wake;
    atomic_bool stopping;
    _Atomic uint32_t running;
    running_launch *_Atomic slots[LAUNCH_SLOTS];
};

// ---- From packets to records ----

static uint32_t site_for(ring_reader *r, uint32_t shape) {
    uint64_t pc = r->header.pc;
    cached_site *cached = &r->sites[(pc / 8 + (shape >> 3)) % CACHED_SITES];
    captured_kernel *kernel = r->launch->kernel;
    if (UNLIKELY(cached->pc != pc || cached->shape != shape || cached->kernel != kernel))
        *cached = (cached_site){kernel, pc, shape, kernel_site(kernel, pc, shape)};
    return cached->site;
}

static void write_record(ring_reader *r, uint32_t shape, record *packed) {
    ws_stream **stream = &r->launch->streams[r->number];
    if (UNLIKELY(!*stream))
        *stream = ws_stream_open(r->launch->launch);
    packed->site = site_for(r, shape);
    stream_write_packed(*stream, &r->header.warp, packed);
}

static void write_pieces(void *reader, uint32_t width, record *pieces) {
    ring_reader *r = reader;
    write_record(r, r->header.shape | shape_of(0, 0, width, 0), pieces);
}

static void write_strided(ring_reader *r, const uint64_t *payload) {
    write_record(r, r->header.shape,
                 &(record){.base = payload[0],
                           .mask = r->header.mask,
                           .lane_stride = (int32_t)payload[1],
                           .row_stride = (int32_t)payload[2],
                           .row_shift = (uint8_t)MIN(payload[3], ONE_ROW),
                           .words = RECORD_WORDS});
}

// The record takes the place of the packet's header, so the addresses stay where they are.
static void write_listed(ring_reader *r, void *packet) {
    _Static_assert(sizeof(record) == HEADER_WORDS * sizeof(uint64_t), "a record fits a header");
    record head = {.mask = r->header.mask,
                   .listed = true,
                   .words = (uint8_t)(RECORD_WORDS + lane_count(r->header.mask))};
    write_record(r, r->header.shape, memcpy(packet, &head, sizeof head));
}

static void close_stream(running_launch *launch, uint32_t ring_number) {
    if (launch->streams[ring_number])
        ws_stream_close(launch->streams[ring_number]);
    launch->streams[ring_number] = NULL;
}

static void finish_launch(ring_reader *r, uint32_t dynamic_smem_bytes) {
    drain *d = r->owner;
    running_launch *launch = r->launch;
    close_stream(launch, r->number);
    r->slots[r->header.slot] = NULL;
    if (--launch->rings_unfinished)
        return;
    launch->launch->entry.info.smem_bytes += dynamic_smem_bytes;
    kernel_note_gaps(launch->kernel);
    recording_end_launch(d->trace, launch->launch);
    d->slots[r->header.slot] = NULL;
    d->running--;
    free(launch);
}

static void handle_packet(ring_reader *r, uint64_t *packet) {
    const uint64_t *payload = packet + HEADER_WORDS;
    r->header = header_from_words(packet);
    r->launch = r->slots[r->header.slot];
    if (UNLIKELY(!r->launch))
        recording_note(r->owner->trace, "Records of launches that the host did not announce, such "
                                        "as graphs launched from the device, were left out.");
    else if (r->header.form == PACKET_STRIDED)
        write_strided(r, payload);
    else if (r->header.form == PACKET_LISTED)
        write_listed(r, packet);
    else if (r->header.form == PACKET_BULK)
        expand_bulk_copy(payload[0], payload[1], write_pieces, r);
    else if (r->header.form == PACKET_FINISHED)
        finish_launch(r, (uint32_t)payload[0]);
    else if (!expand_tensor_copy(payload, write_pieces, r))
        kernel_note_undecoded_copy(r->launch->kernel);
}

// ---- Reading a ring ----

// A unit never wraps round the ring. False if some of it is yet to arrive.
static bool read_unit(const ring *source, uint64_t position, uint64_t *unit) {
    const uint64_t *words = &source->words[position % RING_WORDS];
    uint64_t stamp = ring_stamp(position), all = 0;
    __builtin_prefetch(&source->words[(position + 16 * PACKET_UNIT_WORDS) % RING_WORDS]);
    for (int i = 0; i < PACKET_UNIT_WORDS; i++)
        all |= unit[i] = __atomic_load_n(&words[i], __ATOMIC_ACQUIRE) ^ stamp;
    return !(all & STAMP_BIT);
}

static bool read_packet(ring_reader *r, uint64_t packet[PACKET_MAX_WORDS]) {
    if (!read_unit(r->ring, r->position, packet))
        return false;
    uint32_t words = MIN(header_from_words(packet).words, PACKET_MAX_WORDS);
    uint32_t taken = PACKET_UNIT_WORDS;
    for (; taken < words; taken += PACKET_UNIT_WORDS)
        if (!read_unit(r->ring, r->position + taken, packet + taken))
            return false;
    r->position += taken;
    return true;
}

// False if it ran out of packets.
static bool read_batch(ring_reader *r) {
    uint64_t packet[PACKET_MAX_WORDS] = {0}, start = r->position;
    while (r->position - start < BATCH_WORDS && read_packet(r, packet))
        handle_packet(r, packet);
    if (r->position != start)
        __atomic_store_n(&r->ring->tail, r->position, __ATOMIC_RELEASE);
    bool whole = r->position - start >= BATCH_WORDS;
    *(whole ? &r->batches : &r->times_empty) += 1;
    return whole;
}

static void wait_for_packets(drain *d) {
    if (d->running) {
        usleep(POLL_MICROSECONDS);
        return;
    }
    pthread_mutex_lock(&d->lock);
    while (!d->running && !d->stopping)
        pthread_cond_wait(&d->wake, &d->lock);
    pthread_mutex_unlock(&d->lock);
}

static void *read_ring(void *reader) {
    ring_reader *r = reader;
    drain *d = r->owner;
    while (!recording_stopped(d->trace) && !d->stopping)
        if (!read_batch(r))
            wait_for_packets(d);
    __atomic_store_n(&r->ring->tail, RING_ABANDONED, __ATOMIC_RELEASE);
    return NULL;
}

static void wake_readers(drain *d) {
    pthread_mutex_lock(&d->lock);
    pthread_cond_broadcast(&d->wake);
    pthread_mutex_unlock(&d->lock);
}

// ---- Launches ----

drain *drain_start(recording *trace, ring *rings, uint32_t ring_count) {
    drain *d = NEW(drain, 1);
    d->trace = trace;
    d->ring_count = ring_count;
    d->readers = NEW(ring_reader, ring_count);
    pthread_mutex_init(&d->lock, NULL);
    pthread_cond_init(&d->wake, NULL);
    for (uint32_t i = 0; i < ring_count; i++) {
        ring_reader *r = &d->readers[i];
        r->owner = d;
        r->number = i;
        r->ring = &rings[i];
        if (pthread_create(&r->thread, NULL, read_ring, r) != 0) {
            fputs("warpsight: cannot start a thread\n", stderr);
            exit(2);
        }
    }
    return d;
}

// A kernel that never stops sending must not hold this up, so a ring's worth of packets is enough.
static void wait_for_reader(drain *d, const ring_reader *r, uint64_t batches,
                            uint64_t times_empty) {
    while (d->running && !recording_stopped(d->trace) && r->times_empty < times_empty + 2 &&
           r->batches < batches + 2 + RING_WORDS / BATCH_WORDS)
        usleep(POLL_MICROSECONDS);
}

uint32_t drain_settle(drain *d) {
    uint64_t batches[MAX_RINGS], times_empty[MAX_RINGS];
    uint32_t rings = d->ring_count;
    for (uint32_t i = 0; i < rings; i++) {
        batches[i] = d->readers[i].batches;
        times_empty[i] = d->readers[i].times_empty;
    }
    for (uint32_t i = 0; i < rings; i++)
        wait_for_reader(d, &d->readers[i], batches[i], times_empty[i]);
    return recording_stopped(d->trace) ? 0 : d->running;
}

uint32_t drain_begin_launch(drain *d, const ws_launch *info, captured_kernel *kernel) {
    if (d->running == LAUNCH_SLOTS - 1 && drain_settle(d) == LAUNCH_SLOTS - 1) {
        recording_note(d->trace, "Later launches are missing: %d were unfinished at once.",
                       LAUNCH_SLOTS - 1);
        return 0;
    }
    if (recording_stopped(d->trace))
        return 0;
    do
        d->last_slot = d->last_slot % (LAUNCH_SLOTS - 1) + 1;
    while (d->slots[d->last_slot]);
    running_launch *launch = NEW(running_launch, 1);
    launch->launch = ws_launch_begin(d->trace->writer, info);
    launch->kernel = kernel;
    launch->rings_unfinished = d->ring_count;
    d->slots[d->last_slot] = launch;
    for (uint32_t i = 0; i < d->ring_count; i++)
        d->readers[i].slots[d->last_slot] = launch;
    d->running++;
    wake_readers(d);
    return d->last_slot;
}

static void note_unfinished(drain *d, const running_launch *oldest) {
    char *name = short_name(kernel_name(oldest->kernel), NOTED_NAME_WIDTH);
    recording_note(d->trace, "Left out %u launch%s that did not finish, starting with %s.",
                   d->running, d->running == 1 ? "" : "es", name);
    free(name);
}

void drain_stop(drain *d) {
    bool to_note = drain_settle(d);
    d->stopping = true;
    wake_readers(d);
    for (uint32_t i = 0; i < d->ring_count; i++)
        pthread_join(d->readers[i].thread, NULL);
    for (uint32_t age = 1; age <= LAUNCH_SLOTS; age++) {
        running_launch *launch = d->slots[(d->last_slot + age) % LAUNCH_SLOTS];
        if (!launch)
            continue;
        if (to_note)
            note_unfinished(d, launch);
        to_note = false;
        for (uint32_t i = 0; i < d->ring_count; i++)
            close_stream(launch, i);
        ws_launch_discard(launch->launch);
        free(launch);
    }
    free(d->readers);
    free(d);
}
