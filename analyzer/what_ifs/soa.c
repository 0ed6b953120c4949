// An array that lanes step through at a stride is taken for structures of that size. Each field
// moves into an array of its own, within the same memory.
#include "analyzer/what_ifs/what_if.h"

enum { LARGEST };

// By site. The last few elements are laid out apart, so that the others' fields start on a line.
typedef struct {
    uint64_t begin, size, elements, main_elements;
} structure;

static bool is_strided(const rewrite *job, const site_profile *s) {
    return s->use && s->site->space == WS_GLOBAL && main_pattern(&s->totals) == STRIDED &&
           excess_of(&s->totals.counts) && s->totals.stride % s->site->width == 0 &&
           (double)s->totals.stride <= job->values[LARGEST] && job->allowed[s->number];
}

// The instruction that wastes most gives the size.
static const site_profile *leader_of(const rewrite *job, uint64_t array) {
    const site_profile *leader = NULL, *sites = job->profile->ran.items;
    for (const site_profile *s = sites; s < sites + job->profile->ran.count; s++)
        if (is_strided(job, s) && s->storage.number == array &&
            (!leader || excess_of(&s->totals.counts) > excess_of(&leader->totals.counts)))
            leader = s;
    return leader;
}

// A sweep through the array would be rewritten to sweep the new one.
static bool follows_layout(const site_profile *s) {
    access_pattern pattern = main_pattern(&s->totals);
    return s->site->space == WS_GLOBAL && pattern != CONTIGUOUS && pattern != MISALIGNED;
}

static void split_array(rewrite *job, const site_profile *leader, structure *structures) {
    const launch_profile *p = job->profile;
    storage range = leader->storage;
    uint64_t size = leader->totals.stride, elements = divide_up(range.end - range.begin, size);
    for (const site_profile *s = p->ran.items; s < p->ran.items + p->ran.count; s++) {
        if (s->storage.number == range.number && follows_layout(s)) {
            structures[s->number] =
                (structure){range.begin, size, elements, elements - elements % WS_LANES};
            job->moved[s->number] = true;
        }
    }
    rewrite_tell(job, "%s, with elements of %s", array_name(p->arrays, leader->use->array),
                 number_bytes(size).text);
}

static void *plan(rewrite *job) {
    const launch_profile *p = job->profile;
    structure *structures = NULL;
    for (const site_profile *s = p->ran.items; s < p->ran.items + p->ran.count; s++) {
        if (job->moved[s->number] || !is_strided(job, s))
            continue;
        structures = structures ? structures : NEW(structure, p->site_count);
        split_array(job, leader_of(job, s->storage.number), structures);
    }
    return structures;
}

static void move(const rewrite *job, const void *structures, const record *original, ws_record *r) {
    (void)original;
    const structure *s = &((const structure *)structures)[r->site];
    uint64_t width = job->profile->sites[r->site].width;
    uint64_t start = s->begin - s->begin % job->profile->gpu->l1.cache.line;
    FOR_EACH_BIT (lane, r->mask) {
        uint64_t offset = r->address[lane] - s->begin;
        uint64_t element = offset / s->size, field = offset % s->size;
        if (element >= s->elements || field + width > s->size)
            continue;
        uint64_t first = element < s->main_elements ? 0 : s->main_elements;
        uint64_t count = element < s->main_elements ? s->main_elements : s->elements - first;
        r->address[lane] = start + first * s->size + field * count + (element - first) * width;
    }
}

static const what_if soa = {
    .description = {.name = "soa",
                    .summary = "Turns arrays of structures into structures of arrays",
                    .parameters = {[LARGEST] = {"largest", "1024",
                                                "the longest stride, in bytes, that is a structure",
                                                WS_WHOLE_NUMBER, 2, UINT32_MAX}}},
    .assumptions = "an array that lanes step through at a stride holds structures of that size, "
                   "and each access is to one field. The data is in the new layout from the start.",
    .plan = plan,
    .move = move,
};
REGISTER(what_ifs, soa);
