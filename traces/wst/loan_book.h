// One thread's long holds on frames. Short blocks come and go by the million, so loans are noted
// here and settled together, in place of taking the frame cache's lock twice for each.
#pragma once

#include "traces/wst/frame_cache.h"

typedef struct {
    const decoded_frame *decoded; // set while an unsettled hold keeps it
    uint32_t frame, runs_taken;
    int32_t returned; // less those that were lent
} loan_entry;

// All zeros is an empty one.
typedef struct {
    loan_entry entries[8];
} loan_book;

// As frame_cache_hold, asking for a loan.
const decoded_frame *loan_book_borrow(loan_book *book, frame_cache *cache, uint32_t frame,
                                      bool *is_loan, ws_error *error);
// A loan may be returned to another thread's book, once the lender's has been settled.
void loan_book_return(loan_book *book, frame_cache *cache, uint32_t frame, uint32_t runs_taken);
void loan_book_settle(loan_book *book, frame_cache *cache);
