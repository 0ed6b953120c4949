// What the host leaves in L2 before a launch: its copies, and lines that are not the program's.
#include "analyzer/caches/l2.h"

static bool writes_memory(const ws_event *event) {
    return event->kind == WS_COPY_TO_DEVICE || event->kind == WS_COPY_ON_DEVICE ||
           event->kind == WS_FILL;
}

static void take_copy(l2_cache *l2, const ws_event *event, uint64_t skipped) {
    enum { LINES_PER_LOG = 1024, FEWEST_PARALLEL_LOGS = 8 };
    uint64_t address = global_origin(event->context) + event->address + skipped;
    uint64_t bytes = event->bytes - skipped;
    uint64_t label = IN_LABEL(kind, L2_HOST_COPY) |
                     IN_LABEL(flags, event->kind == WS_COPY_TO_DEVICE ? L2_GOES_FIRST : 0);
    const line_layout layout = l2->layout;
    uint64_t last = address + bytes - 1, line_end = (UINT64_C(1) << layout.line_shift) - 1;
    for (uint32_t sm = 0; bytes; sm++) {
        message_list *log = &l2->queue.sms[sm].log;
        VECTOR_RESERVE(*log, LINES_PER_LOG);
        for (; bytes && log->count < LINES_PER_LOG; log->count++) {
            uint64_t end = MIN(address | line_end, last);
            line_access part = line_part(layout, address, end);
            log->items[log->count] =
                (message){part.line, .label = label | IN_LABEL(sectors, part.sectors) |
                                              IN_LABEL(shard, l2_slice_of(l2, part.line))};
            bytes = last - end;
            address = end + 1;
        }
        l2_end_posting(l2, sm);
        if (!bytes || sm + 1 == l2->queue.sm_count) {
            l2_drain(l2, 0, STEP_CYCLES, NULL, sm > FEWEST_PARALLEL_LOGS);
            sm = UINT32_MAX;
        }
    }
}

// By set and partition. They lie at random, so some sets have much less room than others.
static uint32_t *count_foreign_lines(const l2_cache *l2) {
    enum { PIECE_BYTES = 4096 };
    const uint64_t unused_addresses = UINT64_C(3) << 62, partitions = l2->gpu->l2.partitions;
    const uint64_t line_shift = l2->layout.line_shift;
    uint64_t pieces = l2->gpu->l2.cache.size * l2->gpu->l2.foreign_share / 100 / PIECE_BYTES;
    uint32_t *counts = NEW(uint32_t, (size_t)l2->slice_count * l2->slice_sets * partitions);
    for (uint64_t i = 0; i < pieces; i++) {
        uint64_t first = unused_addresses + hash_below(i, UINT32_MAX) * PIECE_BYTES;
        uint64_t home = l2_home_of(first) & (partitions - 1);
        for (uint64_t line = first >> line_shift; line << line_shift < first + PIECE_BYTES; line++)
            counts[cache_set_of(l2->shape, line) * partitions + home]++;
    }
    return counts;
}

void l2_take_foreign_lines(l2_cache *l2) {
    if (!l2->head_start) // only where copies go first do they make a difference
        return;
    uint32_t *counts = count_foreign_lines(l2);
    for (size_t slice = 0; slice < l2->slice_count; slice++) {
        cache *c = &l2->slices[slice].cache;
        cache_hold_ways(c, counts + slice * c->shape.sets, l2->head_start);
    }
    free(counts);
}

void l2_take_copies(l2_cache *l2, const trace_event *events, size_t count) {
    // Only the last bytes can still be there. A cache that grows keeps many more.
    bool grows = l2->slices[0].cache.policy->flags & WS_NEVER_EVICTS;
    uint64_t percent = grows ? 6400 : l2->gpu->l2.copy_share;
    uint64_t room = l2->gpu->l2.cache.size * percent / 100, skipped = 0;
    size_t first = count;
    while (first && room) {
        const ws_event *event = &events[--first].info;
        uint64_t bytes = writes_memory(event) ? event->bytes : 0;
        skipped = bytes - MIN(bytes, room);
        room -= bytes - skipped;
    }
    for (size_t i = first; i < count; i++, skipped = 0) {
        const ws_event *event = &events[i].info;
        if (writes_memory(event))
            take_copy(l2, event, skipped);
    }
}
