// Each fault in words: a title, the evidence, and the change to make.
#include "analyzer/advice/finding.h"
#include "analyzer/divergence/names.h"

#include <inttypes.h>

typedef struct {
    table *out;
    const evidence *evidence;
    const access_counts *counts;
    const char *verb;
    uint64_t sector_bytes;
} speech;

static number_text mean(uint64_t sum, uint64_t count) {
    double value = (double)sum / (double)count;
    return number_fixed(value, fabs(value - round(value)) < 0.05 ? 0 : 1);
}

static number_text share(uint64_t part, uint64_t whole) {
    return number_percent((double)part / (double)whole);
}

static short_text sector_waste(const speech *s) {
    const access_counts *c = s->counts;
    short_text out;
    snprintf(out.text, sizeof out.text,
             "A request takes %.20s sectors where %.20s would do, and uses %.8s of their bytes.",
             mean(c->sectors, c->requests).text, mean(c->ideal_sectors, c->requests).text,
             share(c->bytes, c->sectors * s->sector_bytes).text);
    return out;
}

static short_text wavefront_waste(const speech *s) {
    const access_counts *c = s->counts;
    short_text out;
    snprintf(out.text, sizeof out.text, "A request takes %.20s wavefronts where %.20s would do.",
             mean(c->wavefronts, c->smem_requests).text,
             mean(c->ideal_wavefronts, c->smem_requests).text);
    return out;
}

static void say_uneven_loop(const speech *s) {
    const trip_counts *t = &s->evidence->trips;
    table_put_text(s->out, "Loop imbalance");
    table_put_format(s->out,
                     "Lanes wait for their warp's longest trip count (up to %s), and are busy in "
                     "%s of iterations. Warps run %s iterations where %s would do.",
                     number_grouped(t->longest).text, share(t->trips, t->slots).text,
                     number_grouped(t->iterations).text, number_grouped(t->even_iterations).text);
    table_put_text(s->out, "Flatten the loop: deal each warp's iterations out across its lanes, "
                           "using a prefix sum of the trip counts.");
}

static void say_structures(const speech *s) {
    uint64_t size = s->evidence->totals.stride;
    table_put_text(s->out, "Array-of-structures layout");
    table_put_format(s->out, "Each thread accesses %u fields of a structure of %" PRIu64 " B. %s",
                     s->evidence->fields, size, sector_waste(s).text);
    table_put_format(s->out, "Use a structure of arrays, with an array for each field. Or %s.",
                     size == 8 || size == 16
                         ? "align the structure, and access it whole as one vector"
                         : "if these are chunks of a flat array, interleave the threads' elements");
}

static void say_strided(const speech *s) {
    table_put_format(s->out, "Strided %s", s->verb);
    table_put_format(s->out, "Neighbouring lanes are %s B apart. %s",
                     number_grouped(s->evidence->totals.stride).text, sector_waste(s).text);
    table_put_format(s->out, "Give neighbouring lanes neighbouring elements: %s.",
                     s->evidence->fields
                         ? "keep the elements that are used in an array of their own"
                         : "let threadIdx.x run along the rows, transpose the array, or pass the "
                           "data through a tile in shared memory");
}

static void say_misaligned(const speech *s) {
    const evidence *e = s->evidence;
    table_put_format(s->out, "Misaligned %s", s->verb);
    if (e->offset) {
        table_put_format(s->out,
                         "Requests are contiguous, but start %" PRIu64 " B into a sector. %s",
                         e->offset, sector_waste(s).text);
        table_put_text(s->out, "Fix the alignment: shift the array or the index, so that each "
                               "warp's first element starts a cache line.");
    } else {
        table_put_format(s->out, "Requests are contiguous, but many start inside a sector. %s",
                         sector_waste(s).text);
        table_put_text(s->out, "Fix the alignment: start each row or segment on a cache line, "
                               "as cudaMallocPitch does.");
    }
}

static void say_scattered(const speech *s) {
    table_put_format(s->out, "Scattered %s", s->verb);
    table_put_format(s->out, "The lanes' addresses follow no stride. %s", sector_waste(s).text);
    table_put_text(s->out, "Sort or renumber the indices, so that a warp's elements lie together. "
                           "The saving is the most that any order could give.");
}

static void say_paddable(const speech *s) {
    const evidence *e = s->evidence;
    uint64_t width = e->site->width;
    table_put_text(s->out, "Bank conflicts from unpadded rows");
    table_put_format(s->out,
                     "Lanes of a shared-memory %s are %s B apart, and meet in the same "
                     "banks. %s",
                     s->verb, number_grouped(e->totals.stride).text, wavefront_waste(s).text);
    table_put_format(s->out,
                     "Add %" PRIu64 " B of padding after every %" PRIu64 " B: rows of %" PRIu64
                     " elements of %" PRIu64 " B in place of %" PRIu64 ".",
                     e->padding, e->pitch, (e->pitch + e->padding) / width, width,
                     e->pitch / width);
}

static void say_conflicts(const speech *s) {
    table_put_text(s->out, "Bank conflicts");
    table_put_format(s->out, "Lanes of a shared-memory %s meet in the same banks. %s", s->verb,
                     wavefront_waste(s).text);
    table_put_text(s->out, "Index the array so that a warp's lanes fall in different banks: "
                           "swizzle the index with XOR, or keep a copy for each bank.");
}

static void say_indexed_local(const speech *s) {
    table_put_text(s->out, "Indexed local array");
    table_put_format(s->out,
                     "Lanes index a per-thread array differently, so it lives in local memory (%s "
                     "a thread). It moves %s sectors, where registers would move none.",
                     number_bytes(s->evidence->local_bytes).text,
                     number_grouped(s->counts->sectors).text);
    table_put_text(s->out, "Make the indices constant, so that the array stays in registers; or "
                           "move it to shared memory, with a column for each thread.");
}

static void say_local(const speech *s) {
    table_put_text(s->out, "Local memory");
    table_put_format(s->out,
                     "Spilled registers or a per-thread array take %s a thread in local memory. "
                     "They move %s sectors, where registers would move none.",
                     number_bytes(s->evidence->local_bytes).text,
                     number_grouped(s->counts->sectors).text);
    table_put_text(s->out, "Unroll the loops that index the array, or allow more registers with "
                           "__launch_bounds__; nvcc -Xptxas -v shows which it is.");
}

static void say_contended(const speech *s) {
    const access_counts *c = s->counts;
    table_put_text(s->out, "Contended atomic");
    if (s->evidence->site->space == WS_SMEM)
        table_put_format(s->out, "%s of its lanes share their address with another of the warp. %s",
                         share(c->colliding_lanes, c->atomic_lanes).text, wavefront_waste(s).text);
    else
        table_put_format(s->out, "About %s operations of a launch take turns at one address.",
                         number_grouped(s->evidence->totals.busiest_address).text);
    table_put_format(s->out,
                     "Combine the values within each warp%s first, and let one lane do the "
                     "atomic.",
                     s->evidence->site->space == WS_SMEM ? "" : " and block");
}

void put_wording(table *out, const evidence *e, const gpu *g) {
    static void (*const sayings[FAULTS])(const speech *s) = {
        [UNEVEN_LOOP] = say_uneven_loop,    [STRUCTURES] = say_structures,
        [STRIDED_ACCESS] = say_strided,     [MISALIGNED_ACCESS] = say_misaligned,
        [SCATTERED_ACCESS] = say_scattered, [PADDABLE_CONFLICTS] = say_paddable,
        [BANK_CONFLICTS] = say_conflicts,   [INDEXED_LOCAL_ARRAY] = say_indexed_local,
        [LOCAL_MEMORY] = say_local,         [CONTENDED_ATOMIC] = say_contended,
    };
    sayings[e->fault](&(speech){out, e, &e->totals.counts, site_verb(e->site), g->l1.cache.sector});
}
