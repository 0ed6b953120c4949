// One thread's long holds on frames. Short blocks come and go by the million, so loans are noted
// here and settled together, in place of taking the frame cache's lock twice for each.
#pragma once

#include "base/cpu_cache.h"
#include "traces/wst/frame_cache.h"

typedef struct {
    uint32_t frame, lent, returned, runs_taken;
} loan_entry;

// All zeros is an empty one. Free `entries.items`.
typedef struct {
    _Alignas(CPU_LINE_BYTES) VECTOR(loan_entry) entries;
} loan_book;

// As frame_cache_hold, asking for a loan.
const decoded_frame *loan_book_borrow(loan_book *book, frame_cache *cache, uint32_t frame,
                                      bool *is_loan, ws_error *error);
// A loan may be returned to another thread's book.
void loan_book_return(loan_book *book, uint32_t frame, uint32_t runs_taken);
// Of all the threads' books, while none is borrowing.
void loan_books_settle(loan_book *books, size_t count, frame_cache *cache);
