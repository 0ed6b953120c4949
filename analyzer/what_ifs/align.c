// Moves each run of neighbouring lanes to the nearest start of a line, or of its own size if that
// is less: what moving the pointer does for a flat array, and a padded pitch for rows.
#include "analyzer/divergence/names.h"
#include "analyzer/what_ifs/what_if.h"

static void *plan(rewrite *job) {
    const launch_profile *p = job->profile;
    bool any = false;
    for (const site_profile *s = p->ran.items; s < p->ran.items + p->ran.count; s++) {
        if (!job->allowed[s->number] || !is_misaligned(&s->totals))
            continue;
        any = job->moved[s->number] = true;
        rewrite_tell(job, "the %s at %s", site_verb(s->site), site_place(s->site, p->info).text);
    }
    return any ? NEW(char, 1) : NULL;
}

static void shift_lanes(ws_record *r, uint32_t lanes, uint64_t start, uint64_t unit) {
    uint64_t past = start % unit, shift = 2 * past > unit ? unit - past : -past;
    FOR_EACH_BIT (lane, lanes & r->mask)
        r->address[lane] += shift;
}

// The strides say where each row starts, whichever of its lanes are active.
static void align_rows(const record *original, uint64_t width, uint64_t line, ws_record *r) {
    uint64_t row_lanes = UINT64_C(1) << original->row_shift;
    if ((uint64_t)llabs(original->lane_stride) != width)
        return;
    for (uint64_t first = 0; first < WS_LANES; first += row_lanes) {
        uint64_t last = first + row_lanes - 1;
        shift_lanes(r, bit_span(first, last),
                    record_strided_address(original, original->lane_stride > 0 ? first : last),
                    MIN(line, row_lanes * width));
    }
}

static void align_runs(uint64_t width, uint64_t sector, ws_record *r) {
    for (uint32_t rest = r->mask, run; rest; rest &= ~run) {
        uint64_t first = (uint64_t)__builtin_ctz(rest), start = r->address[first];
        run = 0;
        FOR_EACH_BIT (lane, rest) {
            if (r->address[lane] != start + (lane - first) * width)
                break;
            run |= 1U << lane;
        }
        if (lane_count(run) * width >= sector)
            shift_lanes(r, run, start, sector);
    }
}

static void move(const rewrite *job, const void *unused, const record *original, ws_record *r) {
    (void)unused;
    const gpu_level *l1 = &job->profile->gpu->l1.cache;
    uint64_t width = job->profile->sites[r->site].width;
    if (original->listed)
        align_runs(width, l1->sector, r);
    else
        align_rows(original, width, l1->line, r);
}

static const what_if align = {
    .description = {.name = "align",
                    .summary = "Starts each misaligned, contiguous request on a line"},
    .assumptions = "each misaligned instruction is moved by itself. Where several read one array "
                   "at different offsets, as in a stencil, a real change cannot align them all.",
    .plan = plan,
    .move = move,
};
REGISTER(what_ifs, align);
