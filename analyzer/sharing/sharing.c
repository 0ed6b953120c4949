// Blocks are read in order. Each line points to the set of blocks that have used it so far, and the
// sets form a tree: a set is its parent and one more block. So lines with the same users share one
// set, and a table that every block reads costs a set per block, whatever its size.
#include "analyzer/sharing/sharing.h"

#include "analyzer/footprint/memory_budget.h"
#include "analyzer/lanes/coalesce.h"
#include "base/hash.h"
#include "traces/launch_reader.h"

enum { PAGE_LINES = 32, BATCH_LINES = 128 };

typedef struct {
    uint32_t parent, vertex;
    uint32_t child; // the latest
} block_set;

// What a set takes, with the place that it may take in a group and in its block's list of groups.
enum { SET_BYTES = sizeof(block_set) + 5 * sizeof(uint32_t) };

typedef struct {
    sharing_rule rule;
    coalescer *coalescer;
    warp_cursor cursors[WS_MAX_BLOCK_THREADS / WS_LANES];
    number_map *pages; // where each starts in `set_of`, plus 1
    uint64_t recent_page, recent_start;
    VECTOR(uint32_t) set_of; // by line; 0 is the empty set
    VECTOR(block_set) sets;
    uint32_t vertex, first_new_set; // of the block being read
    uint64_t batch[BATCH_LINES];    // its latest lines
    uint32_t batched;
} finder;

ALWAYS_INLINE uint64_t place_of_line(finder *f, uint64_t line) {
    if (line / PAGE_LINES != f->recent_page) {
        uint64_t *start = numbers_at(f->pages, f->recent_page = line / PAGE_LINES);
        if (!*start) {
            *start = f->set_of.count + 1;
            VECTOR_COVER(f->set_of, f->set_of.count + PAGE_LINES);
        }
        f->recent_start = *start - 1;
    }
    return f->recent_start + line % PAGE_LINES;
}

ALWAYS_INLINE void add_block_to(finder *f, uint32_t *set) {
    if (*set >= f->first_new_set)
        return;
    if (f->sets.items[*set].child < f->first_new_set) {
        f->sets.items[*set].child = (uint32_t)f->sets.count;
        VECTOR_PUSH(f->sets, (block_set){*set, f->vertex, 0});
    }
    *set = f->sets.items[*set].child;
}

// Each step misses the CPU's cache for a scattered line, so it is taken for many lines at once.
static void use_batch(finder *f) {
    for (uint32_t i = 0; i < f->batched; i++) {
        f->batch[i] = place_of_line(f, f->batch[i]);
        __builtin_prefetch(&f->set_of.items[f->batch[i]]);
    }
    for (uint32_t i = 0; i < f->batched; i++)
        __builtin_prefetch(&f->sets.items[f->set_of.items[f->batch[i]]]);
    for (uint32_t i = 0; i < f->batched; i++)
        add_block_to(f, &f->set_of.items[f->batch[i]]);
    f->batched = 0;
}

static void read_run(finder *f, const record_run *run, const ws_site *sites, uint64_t origin) {
    FOR_EACH_RECORD (r, run) {
        const ws_site *site = &sites[r->site];
        if (site->space != WS_GLOBAL || site->kind > (f->rule.with_stores ? WS_ATOMIC : WS_LOAD))
            continue;
        uint32_t count = coalesce(f->coalescer, r, site, origin);
        for (uint32_t i = 0; i < count; i++) {
            f->batch[f->batched++] = f->coalescer->lines[i].line;
            if (f->batched == BATCH_LINES)
                use_batch(f);
        }
    }
}

static bool still_fits(const finder *f, ws_error *error) {
    uint64_t bytes = MAP_BYTES(f->pages) + f->set_of.count * sizeof(uint32_t) +
                     f->sets.count * SET_BYTES + (uint64_t)f->vertex * 4 * sizeof(uint64_t);
    if (f->sets.count > INT32_MAX || f->vertex > INT32_MAX)
        return FAIL(error, "a graph is limited to 2^31 blocks, and as many sets of them");
    return within_budget(bytes, f->rule.max_memory) ||
           fail_over_budget(error, "find the blocks that use each line", f->rule.max_memory);
}

static bool read_block(finder *f, const trace *t, size_t launch, launch_reader *reader,
                       uint64_t block, ws_error *error) {
    const ws_launch *info = &t->launches.items[launch].info;
    f->first_new_set = (uint32_t)f->sets.count;
    bool ok = block_cursors_start(reader, f->cursors, block, NULL, NULL, error);
    for (warp_cursor *c = f->cursors; c < f->cursors + launch_block_warps(info); c++) {
        while (ok && c->run.begin) {
            read_run(f, &c->run, trace_kernel_of(t, launch)->sites.items,
                     global_origin(info->context));
            ok = still_fits(f, error) && warp_cursor_advance(reader, c, error);
        }
    }
    use_batch(f);
    f->vertex++;
    return ok;
}

static bool read_launch(finder *f, const trace *t, size_t launch, sharing *s, ws_error *error) {
    launch_reader *reader = launch_reader_open(t, launch, error);
    if (!reader)
        return false;
    bool ok = true;
    for (uint64_t ordinal = 0; ok && ordinal < launch_reader_block_count(reader); ordinal++) {
        uint64_t block = launch_reader_block(reader, ordinal);
        VECTOR_PUSH(s->blocks, block);
        ok = read_block(f, t, launch, reader, block, error);
    }
    launch_reader_close(reader);
    return ok;
}

// All groups are filled together, from the last set to the first, since following each group's
// parents by itself would miss the CPU's cache at every step.
static void list_members(const finder *f, sharing *s, uint32_t *first_waiting) {
    uint32_t *next_waiting = NEW(uint32_t, s->groups.count), *left = NEW(uint32_t, s->groups.count);
    for (size_t g = 0; g < s->groups.count; g++)
        left[g] = s->groups.items[g].first + s->groups.items[g].size;
    s->members = NEW(uint32_t, s->member_count);
    for (size_t set = f->sets.count; --set;) {
        block_set here = f->sets.items[set];
        for (uint32_t g = first_waiting[set], next = 0; g; g = next) {
            next = next_waiting[g - 1];
            s->members[--left[g - 1]] = here.vertex;
            next_waiting[g - 1] = first_waiting[here.parent];
            first_waiting[here.parent] = g;
        }
    }
    free(next_waiting);
    free(left);
}

static bool make_groups(finder *f, sharing *s, ws_error *error) {
    block_set *sets = f->sets.items;
    uint32_t *lines = NEW(uint32_t, f->sets.count), *early = NEW(uint32_t, f->sets.count);
    for (size_t i = 0; i < f->set_of.count; i++)
        lines[f->set_of.items[i]]++;
    sets[0].child = 0; // from here on, that is a set's size
    for (size_t set = 1; set < f->sets.count; set++) {
        sets[set].child = sets[sets[set].parent].child + 1;
        early[set] =
            sets[set].vertex < s->early_vertices ? sets[set].child : early[sets[set].parent];
        sharer_group g = {(uint32_t)s->member_count, sets[set].child, lines[set], early[set]};
        s->lines += g.lines;
        bool kept = g.lines && group_pairs(s, &g);
        if (kept) {
            VECTOR_PUSH(s->groups, g);
            s->member_count += g.size;
        }
        lines[set] = kept ? (uint32_t)s->groups.count : 0;
    }
    free(early);
    bool ok = (s->member_count <= UINT32_MAX &&
               within_budget(s->member_count * 3 * sizeof(uint32_t), f->rule.max_memory)) ||
              fail_over_budget(error, "list the blocks that use each line", f->rule.max_memory);
    if (ok)
        list_members(f, s, lines);
    free(lines);
    return ok;
}

bool sharing_find(const trace *t, const size_t *launches, size_t count, sharing_rule rule,
                  sharing *s, ws_error *error) {
    *s = (sharing){.between = count > 1};
    finder f = {rule, coalescer_new(line_layout_of(rule.unit_bytes, rule.unit_bytes)),
                .pages = kh_init(numbers), .recent_page = UINT64_MAX};
    VECTOR_PUSH(f.sets, (block_set){0});
    bool ok = read_launch(&f, t, launches[0], s, error);
    s->early_vertices = f.vertex;
    ok = ok && (!s->between || read_launch(&f, t, launches[1], s, error)) &&
         make_groups(&f, s, error);
    for (size_t i = 0; i < COUNT_OF(f.cursors); i++)
        warp_cursor_free(&f.cursors[i]);
    coalescer_free(f.coalescer);
    kh_destroy(numbers, f.pages);
    free(f.set_of.items);
    free(f.sets.items);
    return ok;
}

void sharing_free(sharing *s) {
    free(s->blocks.items);
    free(s->groups.items);
    free(s->members);
}
