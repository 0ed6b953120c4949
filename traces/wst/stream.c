// Turns records that arrive in any mix of warps into frames. They wait on a stage of bounded size,
// which is then sorted by warp, cut into runs, and written out with neighbouring warps together.
#include "base/sort.h"
#include "traces/wst/writer.h"

#include <inttypes.h>

enum {
    STAGE_WORDS = 1 << 21,
    POSITION_BITS = 20, // of a piece or run, in a sort key: the stage has fewer records than this
    // A replay holds a run for each resident warp: about this many, in about this much memory.
    RESIDENT_WARPS = 1 << 13,
    RESIDENT_WORDS = 1 << 23,
};

typedef VECTOR(uint64_t) word_list;
typedef VECTOR(stored_run) run_list;

struct ws_stream {
    ws_open_launch *launch;
    uint64_t blocks, records;
    uint32_t block_warps, run_words, stage_words, sites;
    bool timed;
    word_list staged, sorted, keys;
    run_list pieces; // of `staged`, as they came
    run_list runs;   // of `sorted`
    run_list frame_runs;
    record_encoder encoder;
    frame_compressor compressor;
};

ws_stream *ws_stream_open(ws_open_launch *launch) {
    ws_stream *s = NEW(ws_stream, 1);
    s->launch = launch;
    s->stage_words = STAGE_WORDS >> launch->writer->stage_shift;
    if (launch->possible) {
        const ws_launch *info = &launch->entry.info;
        s->blocks = launch_blocks(info);
        s->block_warps = launch_block_warps(info);
        uint64_t resident = MIN(s->blocks * s->block_warps, RESIDENT_WARPS);
        s->run_words = (uint32_t)MIN(RESIDENT_WORDS / resident, WST_FRAME_WORDS);
        s->timed = info->flags & WS_LAUNCH_TIMED;
    }
    return s;
}

// The keys hold a value above each position. Returns the positions in the order of those values.
static const uint64_t *sort_keys(ws_stream *s, uint64_t highest) {
    size_t count = s->keys.count;
    VECTOR_RESERVE(s->keys, count);
    uint64_t *keys =
        radix_sort(s->keys.items, s->keys.items + count, count, POSITION_BITS, bit_length(highest));
    for (size_t i = 0; i < count; i++)
        keys[i] &= (1 << POSITION_BITS) - 1;
    s->keys.count = 0;
    return keys;
}

static const uint64_t *pieces_by_warp(ws_stream *s) {
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < s->pieces.count; i++) {
        lowest = MIN(lowest, s->pieces.items[i].warp_number);
        highest = MAX(highest, s->pieces.items[i].warp_number);
    }
    for (size_t i = 0; i < s->pieces.count; i++)
        VECTOR_PUSH(s->keys, (s->pieces.items[i].warp_number - lowest) << POSITION_BITS | i);
    return sort_keys(s, highest - lowest);
}

// Copies words to the end of `words`, as more of the last run where that is allowed.
ALWAYS_INLINE void extend_runs(run_list *runs, word_list *words, uint32_t run_words,
                               uint64_t warp_number, uint32_t sm, const void *data,
                               uint32_t count) {
    uint32_t at = (uint32_t)words->count;
    stored_run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (last && last->warp_number == warp_number && last->sm == sm &&
        at + count - last->begin <= run_words)
        last->end = at + count;
    else
        VECTOR_PUSH(*runs, (stored_run){warp_number, sm, at, at + count});
    VECTOR_RESERVE(*words, count);
    if (count == RECORD_WORDS) // a copy of fixed size needs no call
        memcpy(words->items + at, data, sizeof(record));
    else
        memcpy(words->items + at, data, count * sizeof(uint64_t));
    words->count += count;
}

static void gather_runs(ws_stream *s) {
    enum { AHEAD = 8 };
    const uint64_t *order = pieces_by_warp(s);
    s->runs.count = s->sorted.count = 0;
    for (size_t i = 0; i < s->pieces.count; i++) {
        if (i + 2 * AHEAD < s->pieces.count) {
            __builtin_prefetch(&s->pieces.items[order[i + 2 * AHEAD]]);
            __builtin_prefetch(s->staged.items + s->pieces.items[order[i + AHEAD]].begin);
        }
        const stored_run *piece = &s->pieces.items[order[i]];
        extend_runs(&s->runs, &s->sorted, s->run_words, piece->warp_number, piece->sm,
                    s->staged.items + piece->begin, piece->end - piece->begin);
    }
    s->pieces.count = s->staged.count = 0;
}

// All first runs, then all second ones, and so on: the order in which a replay needs them.
static const uint64_t *runs_by_turn(ws_stream *s) {
    uint64_t turn = 0, last_turn = 0;
    for (size_t i = 0; i < s->runs.count; i++) {
        bool same_warp = i && s->runs.items[i].warp_number == s->runs.items[i - 1].warp_number;
        turn = same_warp ? turn + 1 : 0;
        last_turn = MAX(last_turn, turn);
        VECTOR_PUSH(s->keys, turn << POSITION_BITS | i);
    }
    return sort_keys(s, last_turn);
}

static void write_frame(ws_stream *s) {
    wst_encode_records(&s->encoder, s->sorted.items, s->frame_runs.items, s->frame_runs.count);
    const char *complaint = compress_frame(&s->compressor, s->launch->writer->level, WST_RECORDS,
                                           s->encoder.columns, WST_COLUMNS);
    const byte_buffer *frame = &s->compressor.frame;
    if (complaint)
        writer_fail(s->launch->writer, complaint);
    else
        launch_add_frame(s->launch, (byte_reader){frame->items, frame->items + frame->count, false},
                         s->frame_runs.items, s->frame_runs.count);
    s->frame_runs.count = 0;
}

static void flush(ws_stream *s) {
    if (!s->pieces.count)
        return;
    gather_runs(s);
    const uint64_t *order = runs_by_turn(s);
    uint32_t words = 0;
    uint64_t next_warp = 0;
    for (size_t i = 0; i < s->runs.count; i++) {
        stored_run run = s->runs.items[order[i]];
        if (run.warp_number < next_warp || words + run.end - run.begin > WST_FRAME_WORDS) {
            write_frame(s);
            words = 0;
        }
        VECTOR_PUSH(s->frame_runs, run);
        words += run.end - run.begin;
        next_warp = run.warp_number + 1;
    }
    write_frame(s);
}

static void refuse(ws_stream *s, const ws_warp *warp, const record *r) {
    ws_error error;
    error_set(&error,
              "a record lies outside its launch or the format's limits: block %" PRIu64
              ", warp %u, SM %u, site %u",
              warp->block, warp->warp, warp->sm, r->site);
    writer_fail(s->launch->writer, error.message);
}

void stream_write_packed(ws_stream *s, const ws_warp *warp, const record *r) {
    if (!r->mask)
        return;
    if (UNLIKELY(warp->block >= s->blocks || warp->warp >= s->block_warps ||
                 warp->sm + 1 > WS_MAX_SMS || r->site >= WS_MAX_SITES || r->timed != s->timed)) {
        refuse(s, warp, r);
        return;
    }
    extend_runs(&s->pieces, &s->staged, s->run_words, warp->block * s->block_warps + warp->warp,
                warp->sm, r, r->words);
    s->records++;
    s->sites = MAX(s->sites, r->site + 1);
    if (s->staged.count > s->stage_words - RECORD_MAX_WORDS)
        flush(s);
}

void ws_stream_write(ws_stream *s, const ws_warp *warp, const ws_record *full) {
    union {
        record packed;
        uint64_t room[RECORD_MAX_WORDS];
    } buffer;
    record_pack(full, s->timed, &buffer.packed);
    stream_write_packed(s, warp, &buffer.packed);
}

void ws_stream_close(ws_stream *s) {
    flush(s);
    launch_add_totals(s->launch, s->records, s->sites);
    void *lists[] = {s->staged.items, s->sorted.items, s->keys.items,
                     s->pieces.items, s->runs.items,   s->frame_runs.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    record_encoder_free(&s->encoder);
    frame_compressor_free(&s->compressor);
    free(s);
}
