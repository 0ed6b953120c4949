#include "traces/wst/loan_book.h"

static void settle(loan_entry *entry, frame_cache *cache) {
    if (entry->returned || entry->runs_taken)
        frame_cache_return(cache, entry->frame, entry->returned, entry->runs_taken);
    *entry = (loan_entry){0};
}

static loan_entry *entry_for(loan_book *book, frame_cache *cache, uint32_t frame) {
    loan_entry *entry = &book->entries[frame % COUNT_OF(book->entries)];
    if (entry->frame != frame)
        settle(entry, cache);
    entry->frame = frame;
    return entry;
}

const decoded_frame *loan_book_borrow(loan_book *book, frame_cache *cache, uint32_t frame,
                                      bool *is_loan, ws_error *error) {
    loan_entry *entry = entry_for(book, cache, frame);
    *is_loan = true;
    if (entry->decoded) {
        entry->returned--;
        return entry->decoded;
    }
    const decoded_frame *decoded = frame_cache_hold(cache, frame, is_loan, error);
    entry->decoded = *is_loan ? decoded : NULL;
    return decoded;
}

void loan_book_return(loan_book *book, frame_cache *cache, uint32_t frame, uint32_t runs_taken) {
    loan_entry *entry = entry_for(book, cache, frame);
    entry->returned++;
    entry->runs_taken += runs_taken;
}

void loan_book_settle(loan_book *book, frame_cache *cache) {
    for (size_t i = 0; i < COUNT_OF(book->entries); i++)
        settle(&book->entries[i], cache);
}
