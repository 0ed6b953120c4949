#include "traces/wst/frame_cache.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_LENT_SLOTS = 128, SLOTS = 256 + MOST_LENT_SLOTS }; // each of 256 KiB

typedef struct slot {
    decoded_frame decoded;
    enum { FREE, DECODING, READY } state;
    struct slot *next_free;
    uint32_t frame, holders, loans;
    size_t runs_taken;
    uint64_t last_held;
} slot;

struct frame_cache {
    const trace *trace;
    size_t launch;
    const launch_index *index;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    slot **slot_of_frame;
    const decoded_frame *_Atomic *on_loan; // by frame
    // The frames in which warps start, in the order of the warps. That of the file is not, if
    // several streams wrote it.
    VECTOR(uint32_t) openers;
    uint32_t *place_of_opener;    // from 1; 0 for any other frame
    uint32_t asked_end, read_end; // past the furthest opener asked for, and read ahead
    uint64_t clock;
    size_t lent_slots;
    bool keeps; // then each frame has a slot, and the index is `own_index`
    launch_index own_index;
    slot *first_free; // the last to be dropped, whose memory is the warmest
    size_t slot_count, slots_used;
    slot slots[];
};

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
    frame_cache *c = allocate(1, sizeof *c + slot_count * sizeof(slot));
    *c = (frame_cache){t,
                       launch,
                       index,
                       PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                       PTHREAD_COND_INITIALIZER,
                       NEW(slot *, index->frames.count),
                       NEW(const decoded_frame *_Atomic, index->frames.count),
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

static void drop(frame_cache *c, slot *s) {
    c->slot_of_frame[s->frame] = NULL;
    s->state = FREE;
    s->next_free = c->first_free;
    c->first_free = s;
}

static void drop_longest_idle(frame_cache *c) {
    slot *oldest = NULL;
    for (slot *s = c->slots; s < c->slots + c->slot_count; s++)
        if (s->state == READY && !s->holders && !s->loans &&
            (!oldest || s->last_held < oldest->last_held))
            oldest = s;
    if (oldest)
        drop(c, oldest);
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
    *s = (slot){s->decoded, DECODING, .frame = frame, .last_held = ++c->clock};
    c->slot_of_frame[frame] = s;
    pthread_mutex_unlock(&c->lock);
    wst_frame stored;
    bool ok = index_read_frame(c->trace, c->launch, c->index->frames.items[frame], &stored,
                               &s->decoded, error);
    pthread_mutex_lock(&c->lock);
    s->state = READY;
    if (!ok)
        drop(c, s);
    pthread_cond_broadcast(&c->changed);
    return ok;
}

// With the lock.
static void add_loans(frame_cache *c, slot *s, uint32_t loans) {
    if (!s->loans) {
        c->lent_slots++;
        atomic_store_explicit(&c->on_loan[s->frame], &s->decoded, memory_order_release);
    }
    s->loans += loans;
}

const decoded_frame *frame_cache_hold(frame_cache *c, uint32_t frame, bool *is_loan,
                                      ws_error *error) {
    pthread_mutex_lock(&c->lock);
    c->asked_end = MAX(c->asked_end, c->place_of_opener[frame]);
    slot *s = NULL;
    while (!(s = c->slot_of_frame[frame]) || s->state != READY) {
        slot *vacant = s ? NULL : vacate(c, frame);
        if (!vacant)
            pthread_cond_wait(&c->changed, &c->lock);
        else if (!decode_into(c, vacant, frame, error))
            break;
    }
    if (s) {
        s->last_held = ++c->clock;
        *is_loan &= s->loans || c->keeps || c->lent_slots < MOST_LENT_SLOTS;
        s->holders += !*is_loan;
        if (*is_loan)
            add_loans(c, s, 1);
    }
    pthread_mutex_unlock(&c->lock);
    return s ? &s->decoded : NULL;
}

// With the lock.
static void let_go(frame_cache *c, slot *s, size_t runs_taken) {
    s->runs_taken += runs_taken;
    if (s->holders || s->loans)
        return;
    if (!c->keeps && s->runs_taken >= s->decoded.runs.count)
        drop(c, s);
    pthread_cond_broadcast(&c->changed);
}

void frame_cache_release(frame_cache *c, uint32_t frame, size_t runs_taken) {
    pthread_mutex_lock(&c->lock);
    slot *s = c->slot_of_frame[frame];
    s->holders--;
    let_go(c, s, runs_taken);
    pthread_mutex_unlock(&c->lock);
}

const decoded_frame *frame_cache_on_loan(const frame_cache *c, uint32_t frame) {
    return atomic_load_explicit(&c->on_loan[frame], memory_order_acquire);
}

void frame_cache_lend(frame_cache *c, uint32_t frame, uint32_t loans) {
    pthread_mutex_lock(&c->lock);
    add_loans(c, c->slot_of_frame[frame], loans);
    pthread_mutex_unlock(&c->lock);
}

void frame_cache_return(frame_cache *c, uint32_t frame, uint32_t loans, size_t runs_taken) {
    pthread_mutex_lock(&c->lock);
    slot *s = c->slot_of_frame[frame];
    if (!(s->loans -= loans)) {
        c->lent_slots--;
        atomic_store_explicit(&c->on_loan[frame], NULL, memory_order_relaxed);
    }
    let_go(c, s, runs_taken);
    pthread_mutex_unlock(&c->lock);
}

// With the lock: whether the next opener is within so many bursts of those asked for.
static bool next_is_within(const frame_cache *c, uint32_t bursts, uint32_t threads) {
    uint32_t place = MAX(c->read_end, c->asked_end);
    return place < c->openers.count && place - c->asked_end < bursts * MIN(2 * threads, SLOTS / 8);
}

bool frame_cache_burst_is_due(frame_cache *c, uint32_t threads) {
    pthread_mutex_lock(&c->lock);
    bool is_due = next_is_within(c, 1, threads);
    pthread_mutex_unlock(&c->lock);
    return is_due;
}

void frame_cache_read_ahead(frame_cache *c, uint32_t threads) {
    pthread_mutex_lock(&c->lock);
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
