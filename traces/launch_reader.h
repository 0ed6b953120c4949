// The records of one launch, by warp in any order or all at once, in bounded memory.
// Threads may share a reader; a cursor belongs to one thread at a time.
#pragma once

#include "traces/trace.h"
#include "traces/wst/loan_book.h"

typedef struct launch_reader launch_reader;

launch_reader *launch_reader_open(const trace *t, size_t launch, ws_error *error);
void launch_reader_close(launch_reader *reader);

// Blocks without records are left out: `ordinal` counts the others, in ascending order.
uint64_t launch_reader_block_count(const launch_reader *reader);
uint64_t launch_reader_block(const launch_reader *reader, uint64_t ordinal);

#define NO_MORE_RUNS SIZE_MAX

// A place in one warp's records. Start with all zeros; it may be reused for warp after warp.
typedef struct {
    record_run run; // valid until the cursor is next used
    uint64_t warp_number;
    size_t next_entry; // of the launch's index, or NO_MORE_RUNS
    VECTOR(uint64_t) words;
} warp_cursor;

// Moves to the first run of a warp. `run` is empty if the warp has no records.
bool warp_cursor_start(launch_reader *reader, warp_cursor *cursor, uint64_t block, uint32_t warp,
                       ws_error *error);

// A frame that cursors are reading. All zeros is none.
typedef struct {
    const decoded_frame *decoded;
    uint32_t frame, runs_taken;
    bool is_loan;
} held_frame;

// The same for all the warps of a block, which is quicker than one by one. Given a book and an
// empty `loan`, it may lend them a frame in place of copies.
bool block_cursors_start(launch_reader *reader, warp_cursor *cursors, uint64_t block,
                         loan_book *book, held_frame *loan, ws_error *error);
// When the block's cursors are done.
void block_loan_return(loan_book *book, held_frame *loan);
// For all the threads' books, while none is using the reader.
void launch_reader_settle(launch_reader *reader, loan_book *books, size_t count);
// Moves to the warp's next run, which is empty if there is none.
bool warp_cursor_advance(launch_reader *reader, warp_cursor *cursor, ws_error *error);
void warp_cursor_free(warp_cursor *cursor);

// Decodes frames that cursors will probably need soon. One thread asks whether to, and then all do.
bool launch_reader_should_read_ahead(launch_reader *reader, uint32_t threads);
void launch_reader_read_ahead(launch_reader *reader, uint32_t threads);

// The fastest way to see every record: visits each run once, in no particular order, on all of
// OpenMP's threads. `thread` is below omp_get_max_threads().
typedef void run_visitor(void *context, int thread, const record_run *run);
bool launch_scan(const trace *t, size_t launch, run_visitor *visit, void *context, ws_error *error);
