#include "analyzer/gpu/gpu.h"
#include "analyzer/lanes/coalesce.h"
#include "base/number.h"

#include <inttypes.h>

// A line of a modelled cache takes up to 30 bytes here.
enum { MOST_LINES_PER_LEVEL = 1 << 26 };

static bool is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}

static bool level_was_given(const gpu *g, const char *name, const char *member) {
    char key[32];
    snprintf(key, sizeof key, "%s.%s", name, member);
    return gpu_was_given(g, key);
}

// Whichever of the sets and the ways was given last stays fixed; both together give the size.
static bool settle_shape(const gpu *g, const char *name, gpu_level *level, uint64_t parts,
                         ws_error *error) {
    bool sets = level->sets && level_was_given(g, name, "sets");
    bool ways = level->ways && level_was_given(g, name, "ways");
    if (sets && ways) {
        uint64_t size = 0;
        if (__builtin_mul_overflow(level->sets * level->ways * parts, level->line, &size))
            size = UINT64_MAX;
        if (level_was_given(g, name, "size") && size != level->size)
            return FAIL(error, "%s.size is %s, but %s.sets and %s.ways make it %s", name,
                        number_bytes(level->size).text, name, name, number_bytes(size).text);
        level->size = size;
    }
    if (ways)
        level->sets = 0;
    else if (sets)
        level->ways = 0;
    return level->sets || level->ways ||
           FAIL(error, "%s.ways or %s.sets must be above 0", name, name);
}

static bool check_level(const char *name, const gpu_level *level, uint64_t parts, uint64_t copies,
                        ws_error *error) {
    if (!is_power_of_two(level->line))
        return FAIL(error, "%s.line is %" PRIu64 ", which is not a power of two", name,
                    level->line);
    if (!is_power_of_two(level->sector) || level->sector > level->line ||
        level->sector * MAX_SECTORS_PER_LINE < level->line)
        return FAIL(error,
                    "%s.sector is %" PRIu64 ", but 1, 2, 4 or 8 sectors must make up "
                    "%s.line, which is %" PRIu64,
                    name, level->sector, name, level->line);
    uint64_t fixed = level->ways ? level->ways : level->sets;
    if (level->size % (fixed * level->line * parts))
        return FAIL(error,
                    "%s.size is %" PRIu64 " bytes, which is not a multiple of %s.%s (%" PRIu64
                    ") times %s.line (%" PRIu64 ")%s",
                    name, level->size, name, level->ways ? "ways" : "sets", fixed, name,
                    level->line, parts > 1 ? " in each of the l2.partitions" : "");
    if (level->size / level->line > MOST_LINES_PER_LEVEL / copies)
        return FAIL(error, "%s.size is too large: a level may hold 2^26 lines, over all SMs", name);
    return true;
}

// What was measured of one chip does not carry over to a geometry of the user's own.
static void drop_overridden(gpu *g) {
    static const char *const shape_members[] = {"size", "ways", "sets", "line", "sector", "index"};
    gpu_text *policy = &g->l1.cache.policy;
    for (size_t i = 0; i < COUNT_OF(shape_members); i++)
        if (level_was_given(g, "l1", shape_members[i]) && !gpu_was_given(g, "l1.policy") &&
            strcasecmp(policy->text, "hopper") == 0)
            *policy = (gpu_text){"lru"};
    bool sized =
        gpu_was_given(g, "l1.size") || (gpu_was_given(g, "l1.sets") && gpu_was_given(g, "l1.ways"));
    if (sized && !gpu_was_given(g, "l1.carveouts"))
        g->l1.carveouts = (size_list){0};
    if (sized && !gpu_was_given(g, "l1.reserved"))
        g->l1.reserved = 0;
    if (gpu_was_given(g, "sms") && !gpu_was_given(g, "dispatch.early_sms"))
        g->dispatch.early_sms = 0;
}

bool gpu_settle(gpu *g, ws_error *error) {
    drop_overridden(g);
    const size_list *carveouts = &g->l1.carveouts;
    if (!settle_shape(g, "l1", &g->l1.cache, 1, error) ||
        !settle_shape(g, "l2", &g->l2.cache, g->l2.partitions, error) ||
        !check_level("l1", &g->l1.cache, 1, g->sms, error) ||
        !check_level("l2", &g->l2.cache, g->l2.partitions, 1, error))
        return false;
    uint64_t largest = carveouts->count ? carveouts->bytes[carveouts->count - 1] : 0;
    if (largest + g->l1.reserved > g->l1.cache.size)
        return FAIL(error, "the largest of l1.carveouts, with l1.reserved, is more than l1.size");
    if (g->dispatch.early_sms >= g->sms)
        return FAIL(error, "dispatch.early_sms must be fewer than sms");
    if (!is_power_of_two(g->dram.fetch))
        return FAIL(error, "dram.fetch is %" PRIu64 ", which is not a power of two", g->dram.fetch);
    memset(g->given, 0, sizeof g->given);
    return true;
}

// A carve-out may leave a size that does not divide evenly: the nearest that does is taken.
cache_shape level_shape(const gpu_level *level, uint64_t bytes) {
    uint64_t fixed = level->ways ? level->ways : level->sets, step = fixed * level->line;
    uint64_t other = MAX((bytes + step / 2) / step, 1);
    return (cache_shape){(uint32_t)(level->ways ? other : fixed),
                         (uint32_t)(level->ways ? fixed : other), (set_index)level->index};
}
