// Which instructions make up each loop, and which of them are copies of one another.
#include "analyzer/divergence/profile.h"

// Instructions with one signature could be copies of one access: they have the same kind, width,
// array and source line. Signatures are numbered from 0.
typedef struct {
    launch_profile *profile;
    uint32_t *signatures;       // by place in `ran`
    uint32_t *in_body, *beside; // by signature: scratch counts, all zeros between uses
} finder;

static void sign_sites(finder *f) {
    const launch_profile *p = f->profile;
    number_map *numbers = kh_init(numbers);
    for (size_t i = 0; i < p->ran.count; i++) {
        const site_profile *s = &p->ran.items[i];
        uint64_t access = (s->site->width * 4 + s->site->kind) * 4 + s->site->space;
        uint64_t place =
            (uint64_t)s->site->line << 32 | (s->site->space == WS_GLOBAL ? s->storage.number : 0);
        uint64_t *number = numbers_at(numbers, place * GOLDEN_RATIO + access);
        *number = *number ? *number : kh_size(numbers);
        f->signatures[i] = (uint32_t)*number - 1;
    }
    kh_destroy(numbers, numbers);
}

// One for each instruction that is jumped back to. A loop grows to hold any that starts in it.
static void add_natural_loops(launch_profile *p) {
    for (size_t first = p->ran.count; first--;) {
        size_t end = first;
        while (end < p->ran.count && p->ran.items[end].site->pc < p->ran.items[first].back_from)
            end++;
        for (size_t i = p->loops.count; i-- && p->loops.items[i].first < end;)
            end = MAX(end, p->loops.items[i].end);
        if (end > first)
            VECTOR_PUSH(p->loops, (loop){.first = first, .end = end});
    }
}

// Returns how many signatures there are.
static uint32_t count_signatures(const finder *f, const loop *l, uint32_t *counts) {
    uint32_t distinct = 0;
    for (size_t i = l->first; i < l->end; i++)
        distinct += !counts[f->signatures[i]]++;
    return distinct;
}

static void clear_counts(const finder *f, const loop *l) {
    for (size_t i = l->first; i < l->end; i++)
        f->in_body[f->signatures[i]] = f->beside[f->signatures[i]] = 0;
}

static bool is_proportional(const finder *f, const loop *body, size_t count_beside) {
    for (size_t i = body->first; i < body->end; i++)
        if (f->beside[f->signatures[i]] * (body->end - body->first) !=
            f->in_body[f->signatures[i]] * count_beside)
            return false;
    return true;
}

// How `grown` lies among the loops that are apart from `body`, or around it.
typedef enum { CUTS_A_LOOP, FITS, ENDS_WITH_A_LOOP } fit;

static fit fit_of(const loop_list *loops, const loop *body, const loop *grown, bool forwards) {
    fit result = FITS;
    for (const loop *l = loops->items; l < loops->items + loops->count; l++) {
        if (l == body || l->end <= grown->first || grown->end <= l->first)
            continue;
        if (loop_holds(l, body) ? !loop_holds(l, grown) : !loop_holds(grown, l))
            return CUTS_A_LOOP;
        if (!loop_holds(l, body) && (forwards ? l->end == grown->end : l->first == grown->first))
            result = ENDS_WITH_A_LOOP;
    }
    return result;
}

// Takes in the whole copies of the body that lie next to it: straight, or loops themselves.
static void absorb_copies(finder *f, loop *body, bool forwards) {
    const launch_profile *p = f->profile;
    uint32_t unseen = count_signatures(f, body, f->in_body);
    loop grown = *body, best = *body;
    for (size_t count = 1; forwards ? grown.end < p->ran.count : grown.first > 0; count++) {
        uint32_t signature = f->signatures[forwards ? grown.end++ : --grown.first];
        if (!f->in_body[signature])
            break;
        unseen -= !f->beside[signature]++;
        fit how = unseen ? CUTS_A_LOOP : fit_of(&p->loops, body, &grown, forwards);
        if (how == ENDS_WITH_A_LOOP || (how == FITS && is_proportional(f, body, count)))
            best = grown;
    }
    clear_counts(f, body);
    *body = best;
}

static uint32_t height_of(const loop_list *loops, const loop *outer) {
    uint32_t height = 0;
    for (const loop *l = loops->items; l < outer; l++)
        if (loop_holds(outer, l))
            height = MAX(height, l->height + 1);
    return height;
}

static int inner_first(const void *left, const void *right) {
    const loop *a = left, *b = right;
    return a->end != b->end ? ORDER_OF(a->end, b->end) : ORDER_OF(b->first, a->first);
}

static void join_unrolled_loops(finder *f) {
    loop_list *loops = &f->profile->loops;
    VECTOR_SORT(*loops, inner_first);
    for (size_t i = 0; i < loops->count; i++) {
        loop *body = &loops->items[i];
        if ((body->height = height_of(loops, body)))
            continue;
        absorb_copies(f, body, true);
        absorb_copies(f, body, false);
        loop whole = *body;
        size_t kept = 0;
        for (size_t k = 0, own = i; k < loops->count; k++) {
            i = k == own ? kept : i;
            if (k == own || !loop_holds(&whole, &loops->items[k]))
                loops->items[kept++] = loops->items[k];
        }
        loops->count = kept;
    }
}

// The number of copies that most signatures have.
static uint32_t count_copies(const finder *f, const loop *l) {
    size_t size = l->end - l->first;
    uint32_t *instructions = NEW(uint32_t, size + 1), copies = 1;
    for (size_t i = l->first; i < l->end; i++)
        instructions[f->in_body[f->signatures[i]]]++;
    for (uint32_t n = 2; n <= size; n++)
        copies = instructions[n] / n > instructions[copies] / copies ? n : copies;
    free(instructions);
    return copies;
}

// A signature with twice as many instructions as there are copies has two roles, taken in turn.
static void assign_roles(finder *f, loop *l) {
    count_signatures(f, l, f->in_body);
    l->copies = count_copies(f, l);
    l->role_of = NEW(uint32_t, l->end - l->first);
    number_map *roles = kh_init(numbers);
    for (size_t i = l->first; i < l->end; i++) {
        uint32_t signature = f->signatures[i], count = f->in_body[signature];
        uint32_t turn = f->beside[signature]++ % (count % l->copies ? 1 : count / l->copies);
        uint64_t *role = numbers_at(roles, (uint64_t)signature << 32 | turn);
        if (!*role) {
            VECTOR_PUSH(l->roles, i);
            *role = l->roles.count;
        }
        l->role_of[i - l->first] = (uint32_t)*role - 1;
        const ws_site *site = f->profile->ran.items[i].site;
        l->collective |= site->kind == WS_BARRIER || site->hints & (WS_HINT_BULK | WS_HINT_MATRIX);
    }
    kh_destroy(numbers, roles);
    clear_counts(f, l);
}

void find_loops(launch_profile *p) {
    if (!(p->info->flags & WS_LAUNCH_NO_PCS) && launch_block_threads(p->info) > 1)
        add_natural_loops(p);
    if (!p->loops.count)
        return;
    size_t count = p->ran.count;
    finder f = {p, NEW(uint32_t, count), NEW(uint32_t, count), NEW(uint32_t, count)};
    sign_sites(&f);
    join_unrolled_loops(&f);
    for (size_t i = 0; i < p->loops.count; i++)
        p->loops.items[i].height = height_of(&p->loops, &p->loops.items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < p->loops.count; i++) {
        if (p->loops.items[i].height < LOOP_LEVELS) {
            p->loops.items[kept] = p->loops.items[i];
            assign_roles(&f, &p->loops.items[kept++]);
        }
    }
    p->loops.count = kept;
    free(f.signatures);
    free(f.in_body);
    free(f.beside);
}
