#include "traces/launch_reader.h"

#include "base/sort.h"

// Consecutive blocks that all have records.
typedef struct {
    uint64_t first_block, first_ordinal;
} block_span;

struct launch_reader {
    const trace *trace;
    uint32_t block_warps;
    launch_index index;
    uint32_t *first_runs; // by entry: the place of its first warp among its frame's runs
    // By bucket of 2^bucket_shift groups: its first entry. There are no more buckets than entries.
    size_t *first_entries;
    unsigned bucket_shift;
    frame_cache *frames;
    VECTOR(block_span) spans;
    uint64_t block_count;
};

// The first of `count` items for which `too_low`, which uses `middle`, is false.
#define LOWER_BOUND(result, count, too_low)                                                        \
    do {                                                                                           \
        (result) = 0;                                                                              \
        for (size_t length = (count); length; length /= 2) {                                       \
            size_t middle = (result) + length / 2;                                                 \
            bool low = (too_low);                                                                  \
            (result) = low ? middle + 1 : (result);                                                \
            length -= low;                                                                         \
        }                                                                                          \
    } while (0)

static void list_blocks(launch_reader *r) {
    uint64_t next_block = 0;
    for (size_t i = 0; i < r->index.entries.count; i++) {
        uint32_t group = r->index.entries.items[i].group;
        uint64_t warps = r->index.entries.items[i].warps;
        while (i + 1 < r->index.entries.count && r->index.entries.items[i + 1].group == group)
            warps |= r->index.entries.items[++i].warps;
        uint64_t group_start = (uint64_t)group * INDEX_GROUP_WARPS;
        while (warps) {
            uint64_t block = (group_start + (uint64_t)__builtin_ctzll(warps)) / r->block_warps;
            if (block > next_block || !r->block_count)
                VECTOR_PUSH(r->spans, (block_span){block, r->block_count});
            r->block_count += block >= next_block;
            next_block = block + 1;
            uint64_t passed = next_block * r->block_warps - group_start;
            warps = passed < INDEX_GROUP_WARPS ? warps >> passed << passed : 0;
        }
    }
}

static uint32_t *find_first_runs(const launch_index *index) {
    uint32_t *firsts = NEW(uint32_t, index->entries.count);
    uint32_t *runs_of_frame = NEW(uint32_t, index->frames.count);
    for (size_t i = 0; i < index->entries.count; i++) {
        const index_entry *entry = &index->entries.items[i];
        firsts[i] = runs_of_frame[entry->frame];
        runs_of_frame[entry->frame] += (uint32_t)__builtin_popcountll(entry->warps);
    }
    free(runs_of_frame);
    return firsts;
}

static void find_first_entries(launch_reader *r, uint64_t warps) {
    const index_entry *entries = r->index.entries.items;
    size_t count = r->index.entries.count, at = 0;
    r->bucket_shift = bit_length(warps / INDEX_GROUP_WARPS / (count + 1));
    size_t buckets = (warps / INDEX_GROUP_WARPS >> r->bucket_shift) + 1;
    r->first_entries = NEW(size_t, buckets + 1);
    for (size_t bucket = 0; bucket <= buckets; bucket++) {
        while (at < count && (uint64_t)entries[at].group >> r->bucket_shift < bucket)
            at++;
        r->first_entries[bucket] = at;
    }
}

static size_t first_entry_from(const launch_reader *r, uint64_t group) {
    const size_t *bucket = &r->first_entries[group >> r->bucket_shift];
    size_t passed = 0;
    LOWER_BOUND(passed, bucket[1] - bucket[0],
                r->index.entries.items[bucket[0] + middle].group < group);
    return bucket[0] + passed;
}

launch_reader *launch_reader_open(const trace *t, size_t launch, ws_error *error) {
    launch_reader *r = NEW(launch_reader, 1);
    r->trace = t;
    r->block_warps = launch_block_warps(&t->launches.items[launch].info);
    if (!index_read(t, launch, &r->index, error)) {
        launch_reader_close(r);
        return NULL;
    }
    r->frames = frame_cache_open(t, launch, &r->index);
    r->first_runs = find_first_runs(&r->index);
    find_first_entries(r, launch_blocks(&t->launches.items[launch].info) * r->block_warps);
    list_blocks(r);
    return r;
}

void launch_reader_close(launch_reader *r) {
    if (!r)
        return;
    frame_cache_close(r->frames);
    index_free(&r->index);
    free(r->first_runs);
    free(r->first_entries);
    free(r->spans.items);
    free(r);
}

uint64_t launch_reader_block_count(const launch_reader *r) {
    return r->block_count;
}

uint64_t launch_reader_block(const launch_reader *r, uint64_t ordinal) {
    size_t after = 0;
    LOWER_BOUND(after, r->spans.count, r->spans.items[middle].first_ordinal <= ordinal);
    const block_span *span = &r->spans.items[after - 1];
    return span->first_block + (ordinal - span->first_ordinal);
}

bool launch_reader_should_read_ahead(launch_reader *r, uint32_t threads) {
    return frame_cache_burst_is_due(r->frames, threads);
}

void launch_reader_read_ahead(launch_reader *r, uint32_t threads) {
    frame_cache_read_ahead(r->frames, threads);
}

static void let_go(launch_reader *r, held_frame *held) {
    if (held->decoded)
        frame_cache_release(r->frames, held->frame, held->runs_taken);
    *held = (held_frame){0};
}

void block_loan_return(loan_book *book, held_frame *loan) {
    if (loan->decoded)
        loan_book_return(book, loan->frame, loan->runs_taken);
    *loan = (held_frame){0};
}

void launch_reader_settle(launch_reader *r, loan_book *books, size_t count) {
    loan_books_settle(books, count, r->frames);
}

// A frame's runs are in the order of their warps, so the index tells where each is.
ALWAYS_INLINE const stored_run *find_run(const launch_reader *r, size_t entry,
                                         const decoded_frame *frame, uint64_t warp_number) {
    uint64_t earlier = (UINT64_C(1) << warp_number % INDEX_GROUP_WARPS) - 1;
    size_t at = r->first_runs[entry] +
                (size_t)__builtin_popcountll(r->index.entries.items[entry].warps & earlier);
    bool is_there = at < frame->runs.count && frame->runs.items[at].warp_number == warp_number;
    return is_there ? &frame->runs.items[at] : NULL;
}

// The first entry from `at` on that has the warp, or NO_MORE_RUNS.
ALWAYS_INLINE size_t entry_with(const launch_index *index, size_t at, uint64_t warp_number) {
    uint64_t group = warp_number / INDEX_GROUP_WARPS;
    for (; at < index->entries.count && index->entries.items[at].group <= group; at++)
        if (index->entries.items[at].group == group &&
            index->entries.items[at].warps >> warp_number % INDEX_GROUP_WARPS & 1)
            return at;
    return NO_MORE_RUNS;
}

// Neighbouring warps mostly lie in one frame, so it is held from one cursor to the next.
typedef struct {
    held_frame held;
    loan_book *book; // NULL if no loan is wanted, or it has been asked for
    held_frame *loan;
} frame_holder;

// Returns NULL on failure. Only a frame with a warp's last run is worth a loan.
ALWAYS_INLINE held_frame *hold(launch_reader *r, frame_holder *h, uint32_t frame, bool is_last_run,
                               ws_error *error) {
    if (h->loan && h->loan->decoded && h->loan->frame == frame)
        return h->loan;
    if (h->held.decoded && h->held.frame == frame)
        return &h->held;
    let_go(r, &h->held);
    loan_book *book = is_last_run && h->loan ? h->book : NULL;
    bool is_loan = false;
    const decoded_frame *decoded = book ? loan_book_borrow(book, r->frames, frame, &is_loan, error)
                                        : frame_cache_hold(r->frames, frame, &is_loan, error);
    if (!decoded)
        return NULL;
    h->book = book ? NULL : h->book;
    held_frame *held = book && is_loan ? h->loan : &h->held;
    *held = (held_frame){decoded, frame, .is_loan = is_loan};
    return held;
}

// Unless its frame is lent, the run is copied, so that memory follows the number of cursors and not
// the frames they are in.
ALWAYS_INLINE bool take_run(launch_reader *r, warp_cursor *c, frame_holder *holder,
                            ws_error *error) {
    c->run.begin = c->run.end = NULL;
    if (c->next_entry == NO_MORE_RUNS)
        return true;
    size_t entry = c->next_entry;
    uint32_t frame = r->index.entries.items[entry].frame;
    c->next_entry = entry_with(&r->index, entry + 1, c->warp_number);
    held_frame *held = hold(r, holder, frame, c->next_entry == NO_MORE_RUNS, error);
    if (!held)
        return false;
    held->runs_taken++;
    const stored_run *run = find_run(r, entry, held->decoded, c->warp_number);
    if (!run)
        return wst_damaged(r->trace, r->index.frames.items[frame].offset,
                           "the frame lacks a warp that its index names", error);
    size_t count = run->end - run->begin;
    const uint64_t *words = held->decoded->words.items + run->begin;
    if (!held->is_loan) {
        VECTOR_RESERVE(c->words, count);
        words = memcpy(c->words.items, words, count * sizeof *words);
    }
    c->run.warp.sm = run->sm;
    c->run.begin = (const record *)words;
    c->run.end = (const record *)(words + count);
    return true;
}

static bool start_cursors(launch_reader *r, warp_cursor *cursors, uint64_t block, uint32_t first,
                          uint32_t count, frame_holder holder, ws_error *error) {
    uint64_t first_number = block * r->block_warps + first;
    size_t first_entry = first_entry_from(r, first_number / INDEX_GROUP_WARPS);
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        cursors[i].run.warp = (ws_warp){block, first + i, WS_UNKNOWN_SM};
        cursors[i].warp_number = first_number + i;
        cursors[i].next_entry = entry_with(&r->index, first_entry, first_number + i);
        ok = take_run(r, &cursors[i], &holder, error);
    }
    let_go(r, &holder.held);
    return ok;
}

bool warp_cursor_start(launch_reader *r, warp_cursor *cursor, uint64_t block, uint32_t warp,
                       ws_error *error) {
    return start_cursors(r, cursor, block, warp, 1, (frame_holder){0}, error);
}

bool block_cursors_start(launch_reader *r, warp_cursor *cursors, uint64_t block, loan_book *book,
                         held_frame *loan, ws_error *error) {
    return start_cursors(r, cursors, block, 0, r->block_warps,
                         (frame_holder){.book = book, .loan = loan}, error);
}

bool warp_cursor_advance(launch_reader *r, warp_cursor *cursor, ws_error *error) {
    frame_holder holder = {0};
    bool ok = take_run(r, cursor, &holder, error);
    let_go(r, &holder.held);
    return ok;
}

void warp_cursor_free(warp_cursor *cursor) {
    free(cursor->words.items);
}
