#include "traces/wst/frame_cache.h"

#include "base/cpu_cache.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_LENT_SLOTS = 128, SLOTS = 256 + MOST_LENT_SLOTS }; // each of 256 KiB

// Threads take runs millions of times a second, too often for a lock. So a slot's `usage` counts
// its holders and the runs that they took in one word. All its loans together are one holder.
#define HOLDERS ((UINT64_C(1) << 31) - 1)
#define CLOSED (UINT64_C(1) << 31) // it is free, or being decoded into. Changed only with the lock
#define RUN_TAKEN (UINT64_C(1) << 32)

typedef struct slot {
    _Alignas(CPU_LINE_BYTES) _Atomic uint64_t usage;
    _Atomic uint64_t last_held; // in frames decoded
    decoded_frame decoded;
    struct slot *next_free;
    uint32_t frame, loans;
} slot;

struct frame_cache {
    const trace *trace;
    size_t launch;
    const launch_index *index;
    pthread_mutex_t lock;
    slot *_Atomic *slot_of_frame;
    const decoded_frame *_Atomic *on_loan; // by frame
    // The frames in which warps start, in the order of the warps. That of the file is not, if
    // several streams wrote it.
    VECTOR(uint32_t) openers;
    uint32_t *place_of_opener;  // from 1; 0 for any other frame
    _Atomic uint32_t asked_end; // past the furthest opener asked for
    uint32_t read_end;          // and read ahead
    _Atomic uint64_t frames_decoded;
    size_t lent_slots;
    bool keeps; // then each frame has a slot, and the index is `own_index`
    launch_index own_index;
    slot *first_free; // the last to be dropped, whose memory is the warmest
    size_t slot_count, slots_used;
    slot slots[];
};

// It is held briefly, and a thread that slept on it would hold up all the others.
static void lock(frame_cache *c) {
    while (pthread_mutex_trylock(&c->lock) != 0)
        sched_yield();
}

static void list_openers(frame_cache *c) {
    const index_entry *entries = c->index->entries.items;
    c->place_of_opener = NEW(uint32_t, c->index->frames.count);
    uint64_t started = 0;
    for (size_t i = 0; i < c->index->entries.count; i++) {
        started = i && entries[i].group == entries[i - 1].group ? started : 0;
        if (entries[i].warps & ~started && !c->place_of_opener[entries[i].frame]) {
            VECTOR_PUSH(c->openers, entries[i].frame);
            c->place_of_opener[entries[i].frame] = (uint32_t)c->openers.count;
        }
        started |= entries[i].warps;
    }
}

static frame_cache *create(const trace *t, size_t launch, const launch_index *index,
                           size_t slot_count) {
    frame_cache *c = allocate_aligned(1, sizeof *c + slot_count * sizeof(slot), _Alignof(slot));
    *c = (frame_cache){t,
                       launch,
                       index,
                       PTHREAD_MUTEX_INITIALIZER,
                       .slot_of_frame = NEW(slot * _Atomic, index->frames.count),
                       .on_loan = NEW(const decoded_frame *_Atomic, index->frames.count),
                       .slot_count = slot_count};
    list_openers(c);
    return c;
}

static void destroy(frame_cache *c) {
    index_free(&c->own_index);
    for (size_t i = 0; i < c->slot_count; i++)
        decoded_frame_free(&c->slots[i].decoded);
    free(c->slot_of_frame);
    free(c->on_loan);
    free(c->openers.items);
    free(c->place_of_opener);
    free(c);
}

frame_cache *frame_cache_open(const trace *t, size_t launch, const launch_index *index) {
    if (t->kept_frames && t->kept_frames[launch])
        return t->kept_frames[launch];
    return create(t, launch, index, MIN(index->frames.count, SLOTS));
}

void frame_cache_close(frame_cache *c) {
    if (c && !c->keeps)
        destroy(c);
}

bool frames_keep(trace *t, uint64_t bytes, ws_error *error) {
    t->kept_frames = NEW(frame_cache *, t->launches.count);
    for (size_t launch = 0; launch < t->launches.count; launch++) {
        launch_index index = {0};
        bool ok = index_read(t, launch, &index, error);
        // A frame's buffer has its full size however little it holds.
        uint64_t needed = index.frames.count * WST_FRAME_WORDS * sizeof(uint64_t);
        if (!ok || needed > bytes) {
            index_free(&index);
            return ok;
        }
        bytes -= needed;
        frame_cache *c = t->kept_frames[launch] = create(t, launch, &index, index.frames.count);
        c->keeps = true;
        c->own_index = index;
        c->index = &c->own_index;
    }
    return true;
}

void frames_forget(trace *t) {
    for (size_t launch = 0; t->kept_frames && launch < t->launches.count; launch++)
        if (t->kept_frames[launch])
            destroy(t->kept_frames[launch]);
    free(t->kept_frames);
    t->kept_frames = NULL;
}

// With the lock.
static void drop(frame_cache *c, slot *s) {
    c->slot_of_frame[s->frame] = NULL;
    s->next_free = c->first_free;
    c->first_free = s;
}

// With the lock. `usage` has no holders, unless one has come since.
static void drop_if_still(frame_cache *c, slot *s, uint64_t usage) {
    if (atomic_compare_exchange_strong(&s->usage, &usage, CLOSED))
        drop(c, s);
}

static void drop_longest_idle(frame_cache *c) {
    slot *oldest = NULL;
    for (slot *s = c->slots; s < c->slots + c->slot_count; s++)
        if (!(s->usage & (HOLDERS | CLOSED)) && (!oldest || s->last_held < oldest->last_held))
            oldest = s;
    if (oldest)
        drop_if_still(c, oldest, oldest->usage & ~HOLDERS);
}

// NULL if all are in use.
static slot *vacate(frame_cache *c, uint32_t frame) {
    if (c->keeps)
        return &c->slots[frame];
    if (!c->first_free && c->slots_used < c->slot_count)
        return &c->slots[c->slots_used++];
    if (!c->first_free)
        drop_longest_idle(c);
    slot *vacant = c->first_free;
    c->first_free = vacant ? vacant->next_free : NULL;
    return vacant;
}

// Gives up the lock while it works.
static bool decode_into(frame_cache *c, slot *s, uint32_t frame, ws_error *error) {
    s->usage = CLOSED;
    s->frame = frame;
    s->last_held = ++c->frames_decoded;
    c->slot_of_frame[frame] = s;
    pthread_mutex_unlock(&c->lock);
    wst_frame stored;
    bool ok = index_read_frame(c->trace, c->launch, c->index->frames.items[frame], &stored,
                               &s->decoded, error);
    lock(c);
    if (ok)
        s->usage = 0;
    else
        drop(c, s);
    return ok;
}

// Without the lock.
static void let_go(frame_cache *c, slot *s, size_t runs_taken) {
    size_t runs = s->decoded.runs.count;
    uint64_t change = runs_taken * RUN_TAKEN - 1;
    uint64_t usage = atomic_fetch_add(&s->usage, change) + change;
    if (c->keeps || usage & HOLDERS || usage / RUN_TAKEN < runs)
        return;
    lock(c);
    drop_if_still(c, s, usage);
    pthread_mutex_unlock(&c->lock);
}

// NULL if the frame is not ready. Without the lock, the slot may have gone to another frame.
static slot *try_to_hold(frame_cache *c, uint32_t frame) {
    slot *s = c->slot_of_frame[frame];
    for (uint64_t usage = s ? s->usage : CLOSED; !(usage & CLOSED);) {
        if (atomic_compare_exchange_weak(&s->usage, &usage, usage + 1)) {
            atomic_store_explicit(&s->last_held, c->frames_decoded, memory_order_relaxed);
            return s;
        }
    }
    return NULL;
}

// Gives up the lock meanwhile. A frame is decoded in less time than it takes to wake a thread.
// With no slot for it, which takes hundreds of threads, this only lets the others run.
static void wait_for(frame_cache *c, uint32_t frame) {
    pthread_mutex_unlock(&c->lock);
    const slot *s = NULL;
    do
        sched_yield();
    while ((s = c->slot_of_frame[frame]) && s->usage & CLOSED);
    lock(c);
}

// With the lock. NULL on failure.
static slot *hold(frame_cache *c, uint32_t frame, ws_error *error) {
    slot *s = NULL;
    while (!(s = try_to_hold(c, frame))) {
        slot *vacant = c->slot_of_frame[frame] ? NULL : vacate(c, frame);
        if (!vacant)
            wait_for(c, frame);
        else if (!decode_into(c, vacant, frame, error))
            return NULL;
    }
    return s;
}

// With the lock, and a frame that cannot be dropped meanwhile.
static void add_loans(frame_cache *c, slot *s, uint32_t loans) {
    if (!s->loans) {
        s->usage++;
        c->lent_slots++;
        atomic_store_explicit(&c->on_loan[s->frame], &s->decoded, memory_order_release);
    }
    s->loans += loans;
}

const decoded_frame *frame_cache_hold(frame_cache *c, uint32_t frame, bool *is_loan,
                                      ws_error *error) {
    slot *s = *is_loan || c->place_of_opener[frame] > c->asked_end ? NULL : try_to_hold(c, frame);
    if (s && s->frame == frame)
        return &s->decoded;
    if (s)
        let_go(c, s, 0);
    lock(c);
    c->asked_end = MAX(c->asked_end, c->place_of_opener[frame]);
    s = hold(c, frame, error);
    if (s && (*is_loan &= s->loans || c->keeps || c->lent_slots < MOST_LENT_SLOTS)) {
        add_loans(c, s, 1);
        s->usage--; // the loan stands in for the hold
    }
    pthread_mutex_unlock(&c->lock);
    return s ? &s->decoded : NULL;
}

void frame_cache_release(frame_cache *c, uint32_t frame, size_t runs_taken) {
    let_go(c, c->slot_of_frame[frame], runs_taken);
}

const decoded_frame *frame_cache_on_loan(const frame_cache *c, uint32_t frame) {
    return atomic_load_explicit(&c->on_loan[frame], memory_order_acquire);
}

void frame_cache_lend(frame_cache *c, uint32_t frame, uint32_t loans) {
    lock(c);
    add_loans(c, c->slot_of_frame[frame], loans);
    pthread_mutex_unlock(&c->lock);
}

void frame_cache_return(frame_cache *c, uint32_t frame, uint32_t loans, size_t runs_taken) {
    lock(c);
    slot *s = c->slot_of_frame[frame];
    if (s->loans -= loans) {
        s->usage++; // to let go of
    } else {
        c->lent_slots--;
        atomic_store_explicit(&c->on_loan[frame], NULL, memory_order_relaxed);
    }
    pthread_mutex_unlock(&c->lock);
    let_go(c, s, runs_taken);
}

// With the lock: whether the next opener is within so many bursts of those asked for.
static bool next_is_within(const frame_cache *c, uint32_t bursts, uint32_t threads) {
    uint32_t place = MAX(c->read_end, c->asked_end);
    return place < c->openers.count && place - c->asked_end < bursts * MIN(2 * threads, SLOTS / 8);
}

bool frame_cache_burst_is_due(frame_cache *c, uint32_t threads) {
    lock(c);
    bool is_due = next_is_within(c, 1, threads);
    pthread_mutex_unlock(&c->lock);
    return is_due;
}

void frame_cache_read_ahead(frame_cache *c, uint32_t threads) {
    lock(c);
    while (next_is_within(c, 2, threads)) {
        uint32_t place = MAX(c->read_end, c->asked_end);
        c->read_end = place + 1;
        uint32_t frame = c->openers.items[place];
        slot *vacant = vacate(c, frame);
        ws_error reported_when_needed;
        if (!vacant || !decode_into(c, vacant, frame, &reported_when_needed))
            break;
    }
    pthread_mutex_unlock(&c->lock);
}
