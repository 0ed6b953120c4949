#include "traces/wst/loan_book.h"

// A frame may have several entries, so only the latest are searched.
static loan_entry *entry_for(loan_book *book, uint32_t frame) {
    enum { SEARCHED = 8 };
    size_t count = book->entries.count;
    for (size_t back = 1; back <= MIN(count, SEARCHED); back++)
        if (book->entries.items[count - back].frame == frame)
            return &book->entries.items[count - back];
    VECTOR_PUSH(book->entries, (loan_entry){.frame = frame});
    return &book->entries.items[count];
}

const decoded_frame *loan_book_borrow(loan_book *book, frame_cache *cache, uint32_t frame,
                                      bool *is_loan, ws_error *error) {
    const decoded_frame *decoded = frame_cache_on_loan(cache, frame);
    *is_loan = true;
    if (!decoded)
        return frame_cache_hold(cache, frame, is_loan, error);
    entry_for(book, frame)->lent++;
    return decoded;
}

void loan_book_return(loan_book *book, uint32_t frame, uint32_t runs_taken) {
    loan_entry *entry = entry_for(book, frame);
    entry->returned++;
    entry->runs_taken += runs_taken;
}

// New loans go first, or a frame might seem to have none.
void loan_books_settle(loan_book *books, size_t count, frame_cache *cache) {
    for (const loan_book *book = books; book < books + count; book++)
        for (size_t i = 0; i < book->entries.count; i++)
            if (book->entries.items[i].lent)
                frame_cache_lend(cache, book->entries.items[i].frame, book->entries.items[i].lent);
    for (loan_book *book = books; book < books + count; book++) {
        while (book->entries.count) {
            const loan_entry *entry = &book->entries.items[--book->entries.count];
            if (entry->returned)
                frame_cache_return(cache, entry->frame, entry->returned, entry->runs_taken);
        }
    }
}
