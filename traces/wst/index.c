#include "traces/wst/index.h"

void index_add_frame(launch_index *index, wst_extent frame, const stored_run *runs, size_t count) {
    for (size_t i = 0; i < count;) {
        index_entry entry = {(uint32_t)(runs[i].warp_number / INDEX_GROUP_WARPS),
                             (uint32_t)index->frames.count, 0};
        for (; i < count && runs[i].warp_number / INDEX_GROUP_WARPS == entry.group; i++)
            entry.warps |= UINT64_C(1) << runs[i].warp_number % INDEX_GROUP_WARPS;
        VECTOR_PUSH(index->entries, entry);
    }
    VECTOR_PUSH(index->frames, frame);
}

static int by_group_and_frame(const void *left, const void *right) {
    const index_entry *a = left, *b = right;
    return a->group != b->group ? ORDER_OF(a->group, b->group) : ORDER_OF(a->frame, b->frame);
}

void index_encode(launch_index *index, byte_buffer *blob) {
    put_varint(blob, index->frames.count);
    uint64_t end = 0;
    for (size_t i = 0; i < index->frames.count; i++) {
        wst_extent frame = index->frames.items[i];
        put_varint(blob, frame.offset - end);
        put_varint(blob, frame.bytes);
        end = frame.offset + frame.bytes;
    }
    VECTOR_SORT(index->entries, by_group_and_frame);
    index_entry last = {0};
    for (size_t i = 0; i < index->entries.count; i++) {
        index_entry entry = index->entries.items[i];
        put_varint(blob, entry.group - last.group);
        put_varint(blob, zigzag((uint64_t)entry.frame - last.frame));
        put_varint(blob, ~entry.warps); // most groups are full
        last = entry;
    }
}

static bool decode(byte_reader in, const trace_launch *launch, launch_index *index) {
    uint64_t frames = get_varint(&in), end = 0;
    for (uint64_t i = 0; i < frames && !in.failed; i++) {
        uint64_t skipped = get_varint(&in), bytes = get_varint(&in);
        if (!bytes || skipped > launch->index_offset - end ||
            bytes > launch->index_offset - end - skipped)
            return false;
        VECTOR_PUSH(index->frames, (wst_extent){end + skipped, bytes});
        end += skipped + bytes;
    }
    uint64_t warps = launch_blocks(&launch->info) * launch_block_warps(&launch->info);
    index_entry last = {0};
    while (bytes_left(&in) && !in.failed) {
        index_entry entry = last;
        entry.group += (uint32_t)get_varint(&in);
        entry.frame += (uint32_t)unzigzag(get_varint(&in));
        entry.warps = ~get_varint(&in);
        uint64_t group_end = ((uint64_t)entry.group + 1) * INDEX_GROUP_WARPS;
        if (!entry.warps || entry.frame >= frames ||
            group_end - (uint64_t)__builtin_clzll(entry.warps) > warps ||
            (index->entries.count && by_group_and_frame(&last, &entry) >= 0))
            return false;
        VECTOR_PUSH(index->entries, entry);
        last = entry;
    }
    return !in.failed;
}

bool index_read(const trace *t, size_t launch, launch_index *index, ws_error *error) {
    const trace_launch *l = &t->launches.items[launch];
    byte_buffer blob = {0};
    uint64_t checksum = 0;
    bool ok = wst_read_blob(t, (wst_extent){l->index_offset, l->index_bytes}, WST_INDEX, &blob,
                            &checksum, error) &&
              (decode((byte_reader){blob.items, blob.items + blob.count, false}, l, index) ||
               wst_damaged(t, l->index_offset, "a malformed index", error));
    free(blob.items);
    return ok;
}

void index_free(launch_index *index) {
    free(index->frames.items);
    free(index->entries.items);
}

bool index_read_frame(const trace *t, size_t launch, wst_extent extent, wst_frame *stored,
                      decoded_frame *frame, ws_error *error) {
    const trace_launch *l = &t->launches.items[launch];
    if (!wst_read_frame(t, extent, stored, error))
        return false;
    return (stored->type == WST_RECORDS &&
            ISA_BEST(wst_decode_records)(stored->payload, &l->info, l->sites, frame)) ||
           wst_damaged(t, extent.offset, "a malformed frame of records", error);
}
