// A line's tag and the state of its sectors, however the cache finds it.
#pragma once

#include "base/cpu_cache.h"

#define NO_SLOT UINT32_MAX

enum {
    LINE_PARTLY_WRITTEN = 1, // only then is it noted which granules were
    LINE_WRITES_BACK = 2,    // in L1
    LINE_IS_COPY = 4,        // in L2: what was written to it was also written at home
};

typedef struct {
    uint64_t tag;   // the whole line number
    uint32_t ready; // when the pending sectors arrive: the low half of a time
    union {
        struct {
            uint8_t valid; // sectors that can be read, or that are on their way
            uint8_t pending;
            uint8_t dirty; // sectors written, perhaps only in part
            uint8_t flags;
        };
        uint32_t sector_state; // all of those, to be moved in one go
    };
} cache_line;

// What became of a look-up. The caller starts a missing line that was given a place, after seeing
// to the victim, which is still there.
typedef struct {
    cache_line *line;   // NULL if it is missing and got no place
    cache_line *victim; // if `evicts`
    bool missed, evicts;
} cache_entry;

enum { LONGEST_WAIT = 1 << 20 };

// Below, times are known by their low halves.
ALWAYS_INLINE bool is_ahead(uint32_t time, uint32_t now) {
    return time - now - 1 < LONGEST_WAIT;
}

// The sectors that are still on their way at `now`.
ALWAYS_INLINE uint32_t line_pending(const cache_line *line, uint32_t now) {
    return line->pending & (0U - is_ahead(line->ready, now));
}

// Cycles until the line has those of `sectors` that are on their way.
ALWAYS_INLINE uint32_t line_wait(const cache_line *line, uint32_t sectors, uint32_t now) {
    return (line->ready - now) & (0U - ((line_pending(line, now) & sectors) != 0));
}

// `sectors` arrive after `delay`. An instant fill is never pending.
ALWAYS_INLINE void line_expect(cache_line *line, uint32_t sectors, uint32_t now, uint32_t delay) {
    line->pending = delay ? (uint8_t)(line_pending(line, now) | sectors) : 0;
    line->valid |= (uint8_t)sectors;
    line->ready = now + delay;
}

// The same for a new line.
ALWAYS_INLINE void line_start(cache_line *line, uint64_t tag, uint32_t sectors, uint32_t now,
                              uint32_t delay) {
    line->tag = tag;
    line->ready = now + delay;
    line->sector_state = sectors | (delay ? sectors << 8 : 0);
}

// Forgets these sectors, and all that was written.
ALWAYS_INLINE void line_forget(cache_line *line, uint32_t sectors) {
    line->valid &= (uint8_t)~sectors;
    line->dirty = 0;
    line->flags &= LINE_IS_COPY;
}
