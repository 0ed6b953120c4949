// The .wst format keeps every record, and no damage goes unseen.
#include "tests/support/built_trace.h"
#include "tests/support/seeded.h"

#include <unistd.h>

enum { SITES = 6 };

typedef struct {
    uint32_t blocks, block_warps, longest, flags;
} shape;

// A warp's records follow from its seed alone, so the reader's side can make them again.
typedef struct {
    uint64_t seed;
    uint32_t left;
    ws_record last;
} warp_script;

static warp_script script_of(const shape *s, uint64_t warp_number) {
    warp_script script = {.seed = warp_number * 7919 + s->longest, .last.mask = UINT32_MAX};
    bool idle = warp_number / s->block_warps % 5 == 3 || seeded_below(&script.seed, 9) == 0;
    script.left = idle ? 0 : 1 + seeded_below(&script.seed, s->longest);
    return script;
}

static void next_addresses(warp_script *script) {
    uint64_t *seed = &script->seed, *address = script->last.address;
    uint64_t base = seeded_next(seed) >> seeded_below(seed, 40);
    uint64_t stride = (uint64_t)((int64_t)seeded_next(seed) >> (24 + seeded_below(seed, 40)));
    uint32_t pattern = seeded_below(seed, 6), row = 1U << seeded_below(seed, 5);
    uint32_t noise = seeded_below(seed, 64);
    for (uint64_t lane = 0; lane < WS_LANES; lane++) {
        const uint64_t patterns[] = {base + lane * stride,
                                     base + lane % row * 4 + lane / row * stride,
                                     address[lane] + 4,
                                     address[lane] + stride,
                                     base + (seeded_next(seed) >> noise),
                                     address[lane] + (seeded_next(seed) >> noise << 2)};
        address[lane] = patterns[pattern];
    }
}

static ws_record next_record(const shape *s, warp_script *script) {
    uint64_t *seed = &script->seed;
    ws_record *r = &script->last;
    const uint32_t masks[] = {r->mask,
                              r->mask,
                              UINT32_MAX,
                              (uint32_t)seeded_next(seed) | 1 << 9,
                              1U << seeded_below(seed, 32),
                              5U << seeded_below(seed, 29)};
    r->mask = masks[seeded_below(seed, COUNT_OF(masks))];
    r->site = seeded_below(seed, 4) ? (r->site + 1) % SITES : seeded_below(seed, SITES);
    r->gap = seeded_below(seed, 4) ? r->site : (uint32_t)seeded_next(seed);
    r->time = s->flags & WS_LAUNCH_TIMED ? seeded_next(seed) >> seeded_below(seed, 64) : 0;
    next_addresses(script);
    script->left--;
    ws_record result = *r;
    FOR_EACH_BIT (lane, ~r->mask)
        result.address[lane] = 0;
    return result;
}

static uint32_t sm_of(uint64_t block) {
    return block % 3 ? (uint32_t)block % 100 : WS_UNKNOWN_SM;
}

// Writes the warps interleaved, in bursts.
static void write_launch(built_trace *b, const shape *s) {
    build_launch(b, &(ws_launch){.grid = {s->blocks, 1, 1},
                                 .block = {s->block_warps * WS_LANES - 3, 1, 1},
                                 .flags = s->flags});
    uint64_t warps = (uint64_t)s->blocks * s->block_warps, seed = warps, left = 0;
    warp_script *scripts = NEW(warp_script, warps);
    for (uint64_t w = 0; w < warps; w++)
        left += (scripts[w] = script_of(s, w)).left;
    for (uint64_t w = 0; left; w = (w + 1) % warps) {
        ws_warp warp = {w / s->block_warps, (uint32_t)(w % s->block_warps), 0};
        warp.sm = sm_of(warp.block);
        for (uint32_t burst = seeded_below(&seed, 4); burst && scripts[w].left; burst--, left--) {
            ws_record r = next_record(s, &scripts[w]);
            ws_stream_write(b->stream, &warp, &r);
        }
    }
    free(scripts);
}

static built_trace write_launches(const shape *shapes, size_t count) {
    built_trace b = build_trace();
    ws_site sites[SITES];
    for (uint64_t i = 0; i < SITES; i++)
        sites[i] = (ws_site){.pc = 16 * i, .width = 4};
    build_kernel(&b, "kernel", sites, SITES);
    for (size_t i = 0; i < count; i++)
        write_launch(&b, &shapes[i]);
    return b;
}

static bool warp_matches(launch_reader *reader, warp_cursor *cursor, const shape *s,
                         ws_error *error) {
    warp_script script = script_of(s, cursor->warp_number);
    while (cursor->run.begin) {
        assert_int_equal(cursor->run.warp.sm, sm_of(cursor->run.warp.block));
        FOR_EACH_RECORD (r, &cursor->run) {
            assert_true(script.left);
            ws_record found, expected = next_record(s, &script);
            record_unpack(r, &found);
            assert_true(found.site == expected.site && found.mask == expected.mask &&
                        found.gap == expected.gap && found.time == expected.time);
            assert_memory_equal(found.address, expected.address, sizeof found.address);
        }
        if (!warp_cursor_advance(reader, cursor, error))
            return false;
    }
    assert_int_equal(script.left, 0);
    return true;
}

// Reads the blocks backwards. Returns false if the reader reports damage; a wrong record fails.
static bool launch_matches(const trace *t, size_t launch, const shape *s, ws_error *error) {
    launch_reader *reader = launch_reader_open(t, launch, error);
    if (!reader)
        return false;
    warp_cursor *cursors = NEW(warp_cursor, s->block_warps);
    uint64_t ordinal = launch_reader_block_count(reader);
    bool ok = true;
    for (uint64_t block = s->blocks; ok && block--;) {
        ok = block_cursors_start(reader, cursors, block, NULL, NULL, error);
        bool has_records = false;
        for (uint32_t w = 0; ok && w < s->block_warps; w++) {
            has_records |= cursors[w].run.begin != NULL;
            ok = warp_matches(reader, &cursors[w], s, error);
        }
        if (ok && has_records)
            assert_int_equal(launch_reader_block(reader, --ordinal), block);
    }
    assert_true(!ok || ordinal == 0);
    for (uint32_t w = 0; w < s->block_warps; w++)
        warp_cursor_free(&cursors[w]);
    free(cursors);
    launch_reader_close(reader);
    return ok;
}

static const shape MORE_FRAMES_THAN_FIT = {1600, 4, 400, 0};

// Far more frames are asked for than can be lent, and none is released until all have been read.
static void lent_frames_last_until_released(void **state) {
    (void)state;
    const shape s = MORE_FRAMES_THAN_FIT;
    built_trace b = write_launches(&s, 1);
    trace *t = build_finish(&b);
    ws_error error;
    launch_reader *reader = launch_reader_open(t, 0, &error);
    assert_ok(reader, error);
    warp_cursor *cursors = NEW(warp_cursor, s.blocks * s.block_warps);
    held_frame *loans = NEW(held_frame, s.blocks);
    loan_book books[2] = {0}; // the second lends, and the first takes back
    size_t lent = 0;
    for (uint64_t block = 0; block < s.blocks; block++) {
        assert_ok(block_cursors_start(reader, &cursors[block * s.block_warps], block, &books[1],
                                      &loans[block], &error),
                  error);
        lent += loans[block].is_loan;
    }
    assert_in_range(lent, 100, s.blocks - 100);
    for (uint64_t warp = 0; warp < s.blocks * s.block_warps; warp++) {
        assert_ok(warp_matches(reader, &cursors[warp], &s, &error), error);
        warp_cursor_free(&cursors[warp]);
    }
    for (uint64_t block = 0; block < s.blocks; block++)
        block_loan_return(&books[0], &loans[block]);
    launch_reader_settle(reader, books, COUNT_OF(books));
    free(books[0].entries.items);
    free(books[1].entries.items);
    free(loans);
    free(cursors);
    launch_reader_close(reader);
    trace_close(t);
}

// Replays that share kept frames settle apart, so one may end a loan that another has just joined.
static void a_kept_frame_outlasts_loans_that_are_settled_apart(void **state) {
    (void)state;
    enum { SECONDS_UNTIL_STUCK = 60 };
    const shape s = {3, 1, 20, 0};
    built_trace b = write_launches(&s, 1);
    trace *t = build_finish(&b);
    ws_error error;
    assert_ok(frames_keep(t, UINT64_MAX, &error), error);
    launch_reader *reader = launch_reader_open(t, 0, &error);
    assert_ok(reader, error);
    uint64_t block = launch_reader_block(reader, 0);
    warp_cursor cursor = {0};
    held_frame loans[2] = {0};
    loan_book books[2] = {0};
    for (int i = 0; i < 2; i++) {
        assert_ok(block_cursors_start(reader, &cursor, block, &books[i], &loans[i], &error), error);
        assert_true(loans[i].is_loan);
    }
    for (int i = 0; i < 2; i++) {
        block_loan_return(&books[i], &loans[i]);
        launch_reader_settle(reader, &books[i], 1);
        free(books[i].entries.items);
    }
    alarm(SECONDS_UNTIL_STUCK);
    assert_ok(launch_matches(t, 0, &s, &error), error);
    alarm(0);
    warp_cursor_free(&cursor);
    launch_reader_close(reader);
    frames_forget(t);
    trace_close(t);
}

// The warps are read in no order, so frames are evicted while other threads reach for them.
static void threads_share_more_frames_than_fit(void **state) {
    (void)state;
    enum { THREADS = 24, STRIDE = 1237 }; // which shares no factor with the number of warps
    const shape s = MORE_FRAMES_THAN_FIT;
    built_trace b = write_launches(&s, 1);
    trace *t = build_finish(&b);
    ws_error error;
    launch_reader *reader = launch_reader_open(t, 0, &error);
    assert_ok(reader, error);
    uint64_t warps = s.blocks * s.block_warps, matched = 0;
#pragma omp parallel for num_threads(THREADS) schedule(dynamic) reduction(+ : matched)
    for (uint64_t i = 0; i < warps; i++) {
        uint64_t warp = i * STRIDE % warps;
        warp_cursor cursor = {0};
        ws_error failure;
        matched += warp_cursor_start(reader, &cursor, warp / s.block_warps,
                                     (uint32_t)(warp % s.block_warps), &failure) &&
                   warp_matches(reader, &cursor, &s, &failure);
        warp_cursor_free(&cursor);
    }
    assert_int_equal(matched, warps);
    launch_reader_close(reader);
    trace_close(t);
}

static void every_record_round_trips(void **state) {
    (void)state;
    // The last two overflow the stage, with many short warps and with a few long ones.
    const shape shapes[] = {{1, 1, 1, 0},
                            {7, 3, 40, WS_LAUNCH_TIMED},
                            {9, 64, 20, 0},
                            {4000, 5, 40, 0},
                            {3, 2, 90000, WS_LAUNCH_TIMED}};
    built_trace b = write_launches(shapes, COUNT_OF(shapes));
    trace *t = build_finish(&b);
    ws_error error;
    assert_ok(trace_verify(t, &error), error);
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        assert_ok(launch_matches(t, i, &shapes[i], &error), error);
    trace_close(t);
}

static void the_catalog_round_trips_through_a_copy(void **state) {
    (void)state;
    built_trace b = build_trace();
    ws_write_device(b.writer, &(ws_device){.name = "GPU", .sms = 7, .l2_bytes = 1ULL << 33});
    ws_site site = {0x1a0, WS_ATOMIC, WS_SMEM, 8, WS_HINT_NO_WAIT, 12, "a.cu", NULL};
    uint32_t kernel = build_kernel(&b, "k", &site, 1);
    site.opcode = "ATOMS";
    ws_amend_site(b.writer, kernel, 0, &site);
    ws_write_note(b.writer, kernel, "partial");
    ws_write_source(b.writer, "a.cu", "text\n");
    ws_launch info = {.grid = {2, 3, 4}, .block = {5, 6, 7}, .stream = UINT64_MAX};
    info.argument_count = 1;
    info.arguments = &(ws_argument){3, 0x7000, "x"};
    ws_open_launch *first = ws_launch_begin(b.writer, &info);
    ws_write_event(b.writer, &(ws_event){WS_ALLOCATE, 1, 0x7000, 64, 0, "x"});
    ws_error error;
    info.stream = 2;
    assert_ok(ws_launch_end(ws_launch_begin(b.writer, &info), &error), error);
    assert_ok(ws_launch_end(first, &error), error);
    trace *original = build_finish(&b);

    b = build_trace();
    assert_ok(trace_copy(b.writer, original, NULL, &error), error);
    trace *t = build_finish(&b);
    const trace_launch *launches = t->launches.items;
    assert_true(t->device.sms == 7 && t->device.l2_bytes == 1ULL << 33 && !t->device.preset);
    assert_true(launches[0].info.stream == UINT64_MAX && launches[1].info.stream == 2);
    assert_true(launches[0].sequence < t->events.items[0].sequence &&
                t->events.items[0].sequence < launches[1].sequence);
    assert_true(launches[0].info.context == 0 && t->events.items[0].info.context == 1);
    assert_true(launches[1].info.grid[2] == 4 && launches[1].info.block[1] == 6);
    assert_string_equal(launches[0].info.arguments[0].name, "x");
    assert_string_equal(trace_kernel_of(t, 0)->sites.items[0].opcode, "ATOMS");
    assert_string_equal(trace_kernel_of(t, 0)->notes.items[0], "partial");
    assert_string_equal(t->sources.items[0].text, "text\n");
    trace_close(original);
    trace_close(t);
}

static const shape small[] = {{2, 2, 2, 0}, {1, 3, 3, WS_LAUNCH_TIMED}};

// Returns the number of launches that could be recovered, all of which must be right.
static size_t recover(const char *path) {
    ws_error error;
    trace *damaged = trace_salvage(path, &error);
    if (!damaged)
        return 0;
    built_trace b = build_trace();
    size_t lost = 0;
    assert_ok(trace_copy(b.writer, damaged, &lost, &error), error);
    trace *t = build_finish(&b);
    size_t count = t->launches.count;
    for (size_t i = 0; i < count; i++)
        assert_ok(launch_matches(t, i, &small[t->launches.items[i].info.flags], &error), error);
    trace_close(t);
    trace_close(damaged);
    return count;
}

static void a_flipped_bit_is_reported_or_changes_nothing(void **state) {
    (void)state;
    enum { HEADER_BYTES = 24 };
    built_trace b = write_launches(small, COUNT_OF(small));
    build_close(&b);
    uint8_t byte = 0;
    for (off_t at = 0; pread(b.descriptor, &byte, 1, at) == 1; at++) {
        for (int bit = 0; bit < 8; bit++) {
            assert_int_equal(pwrite(b.descriptor, &(uint8_t){byte ^ (uint8_t)(1 << bit)}, 1, at),
                             1);
            ws_error error;
            trace *t = trace_open(b.path, &error);
            for (size_t i = 0; t && i < COUNT_OF(small); i++)
                assert_true(launch_matches(t, i, &small[i], &error) || !trace_verify(t, &error));
            trace_close(t);
        }
        assert_true(at < HEADER_BYTES || recover(b.path) >= 1);
        assert_int_equal(pwrite(b.descriptor, &byte, 1, at), 1);
    }
    close(b.descriptor);
}

static void a_cut_file_is_refused_and_gives_back_its_finished_launches(void **state) {
    (void)state;
    built_trace b = write_launches(small, 1);
    write_launch(&b, &small[1]);
    off_t first_finished = (off_t)ws_writer_bytes(b.writer);
    build_close(&b);
    off_t whole = lseek(b.descriptor, 0, SEEK_END);
    for (off_t bytes = whole - 1; bytes >= 0; bytes--) {
        assert_int_equal(ftruncate(b.descriptor, bytes), 0);
        ws_error error;
        assert_null(trace_open(b.path, &error));
        assert_non_null(strstr(error.message, "byte"));
        size_t recovered = recover(b.path);
        assert_int_equal(recovered > 0, bytes >= first_finished);
        assert_true(bytes < whole - 30 || recovered == 2);
    }
    close(b.descriptor);
}

static void a_record_outside_its_launch_is_an_error(void **state) {
    (void)state;
    built_trace b = write_launches(small, 1);
    build_strided(&b, 2, 0, 0, 1, 0, 0);
    ws_stream_close(b.stream);
    ws_error error;
    assert_false(ws_launch_end(b.launch, &error));
    assert_non_null(strstr(error.message, "block 2"));
    assert_false(ws_writer_close(b.writer, &error));
    close(b.descriptor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_record_round_trips),
        cmocka_unit_test(lent_frames_last_until_released),
        cmocka_unit_test(a_kept_frame_outlasts_loans_that_are_settled_apart),
        cmocka_unit_test(threads_share_more_frames_than_fit),
        cmocka_unit_test(the_catalog_round_trips_through_a_copy),
        cmocka_unit_test(a_flipped_bit_is_reported_or_changes_nothing),
        cmocka_unit_test(a_cut_file_is_refused_and_gives_back_its_finished_launches),
        cmocka_unit_test(a_record_outside_its_launch_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
