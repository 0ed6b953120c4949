#include "base/progress.h"

#include "base/memory.h"

#include <omp.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_DRAW_MS = 1000, REDRAW_MS = 100, BAR_WIDTH = 24 };

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void progress_start(progress *bar, const char *label, uint64_t total) {
    int64_t now = now_ms();
    *bar = (progress){.label = label,
                      .total = total,
                      .enabled = isatty(STDERR_FILENO) && !omp_in_parallel(),
                      .start_ms = now,
                      .next_draw_ms = now + FIRST_DRAW_MS};
}

static void draw(const progress *bar, uint64_t done, double seconds) {
    if (bar->total == 0 || done == 0) {
        fprintf(stderr, "\r%.32s  %.0f s\033[K", bar->label, seconds);
        return;
    }
    double share = (double)MIN(done, bar->total) / (double)bar->total;
    char filled[BAR_WIDTH + 1] = {0};
    memset(filled, '#', (size_t)(share * BAR_WIDTH));
    fprintf(stderr, "\r%.32s [%-*s] %3.0f%%  %.0f s left\033[K", bar->label, BAR_WIDTH, filled,
            100 * share, seconds / share - seconds);
}

void progress_add(progress *bar, uint64_t amount) {
    if (!bar || !bar->enabled)
        return;
    uint64_t done = atomic_fetch_add_explicit(&bar->done, amount, memory_order_relaxed) + amount;
    int64_t now = now_ms(), due = bar->next_draw_ms;
    if (now >= due && atomic_compare_exchange_strong(&bar->next_draw_ms, &due, now + REDRAW_MS))
        draw(bar, done, (double)(now - bar->start_ms) / 1000);
}

void progress_finish(progress *bar) {
    if (bar->enabled && bar->next_draw_ms != bar->start_ms + FIRST_DRAW_MS)
        fputs("\r\033[K", stderr);
    bar->enabled = false;
}
