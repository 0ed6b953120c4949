// Every setting of a GPU, defined once for presets, --set, saved results and `list settings`.
#include "analyzer/gpu/gpu.h"
#include "base/number.h"
#include "base/suggest.h"

typedef struct {
    const char *name;
    size_t offset;
    enum { KEY_COUNT, KEY_SIZE, KEY_CHOICE, KEY_TEXT, KEY_SIZES } type;
    uint64_t least, most;
    const char *choices[3];
    const char *meaning;
} gpu_key;

#define GIB (UINT64_C(1) << 30)
#define MOST_CYCLES 100000
#define COUNT(name, member, least, most, meaning)                                                  \
    { name, offsetof(gpu, member), KEY_COUNT, least, most, {0}, meaning }
#define SIZE(name, member, least, most, meaning)                                                   \
    { name, offsetof(gpu, member), KEY_SIZE, least, most, {0}, meaning }
#define CHOICE(name, member, meaning, ...)                                                         \
    { name, offsetof(gpu, member), KEY_CHOICE, 0, 0, {__VA_ARGS__}, meaning }
#define TEXT(name, member, meaning)                                                                \
    { name, offsetof(gpu, member), KEY_TEXT, 0, 0, {0}, meaning }
// NOLINTBEGIN(bugprone-macro-parentheses): `level` is a member's name
#define LEVEL_KEYS(level, size_meaning)                                                            \
    SIZE(#level ".size", level.cache.size, 0, 64 * GIB, size_meaning),                             \
        COUNT(#level ".ways", level.cache.ways, 0, 1 << 24,                                        \
              "Lines per set; 0 if this follows from the sets"),                                   \
        COUNT(#level ".sets", level.cache.sets, 0, 1 << 24,                                        \
              "Sets; 0 if this follows from the ways"),                                            \
        SIZE(#level ".line", level.cache.line, 1, 1 << 16, "Bytes per tag: a power of two"),       \
        SIZE(#level ".sector", level.cache.sector, 1, 1 << 16,                                     \
             "Bytes per fill: from 1 to 8 make a line"),                                           \
        CHOICE(#level ".index", level.cache.index, "How a line's set is chosen", "modulo",         \
               "hash"),                                                                            \
        TEXT(#level ".policy", level.cache.policy,                                                 \
             "Replacement, unless an option chooses another")
// NOLINTEND(bugprone-macro-parentheses)

static const gpu_key keys[] = {
    TEXT("summary", summary, "What the preset stands for"),
    TEXT("checked", checked, "What it was checked against; every result repeats this"),
    TEXT("device", device, "Text in a recorded GPU's name that selects this preset"),
    COUNT("sm_version", sm_version, 0, 1000, "The compute capability that selects it otherwise"),
    COUNT("sms", sms, 1, MAX_MODEL_SMS, "Streaming multiprocessors, each with its own L1"),
    COUNT("gpcs", gpcs, 1, MAX_GPCS, "Equal groups of consecutive SMs, whose reads can merge"),
    COUNT("sm.max_warps", sm.max_warps, 1, MAX_SM_WARPS, "Resident warps per SM"),
    COUNT("sm.max_blocks", sm.max_blocks, 1, MAX_SM_WARPS, "Resident blocks per SM"),
    COUNT("sm.registers", sm.registers, 0, 1 << 24, "Registers per SM; 0 for no limit"),
    SIZE("sm.smem", sm.smem, 0, GIB, "Shared memory per SM; 0 for no limit"),
    SIZE("sm.smem_reserved", sm.smem_reserved, 0, GIB,
         "Shared memory that the driver adds per block"),
    CHOICE("sm.warp_order", sm.warp_order, "Which ready warp goes next", "round-robin",
           "greedy-then-oldest"),
    COUNT("sm.instruction_cycles", sm.instruction_cycles, 0, 1000,
          "A warp's delay for each other instruction before a record"),
    SIZE("sm.overlap_distance", sm.overlap_distance, 0, GIB,
         "Bytes of code within which a load is issued without waiting for the load before it"),
    COUNT("sm.start_spread", sm.start_spread, 0, MOST_CYCLES,
          "The most cycles that a block starts after it is dealt"),
    COUNT("sm.warp_start_cycles", sm.warp_start_cycles, 0, 1000,
          "Cycles from the start of one warp of a block to that of the next, on average"),
    COUNT("sm.smem_latency", sm.smem_latency, 0, MOST_CYCLES, "Cycles for a shared-memory load"),
    COUNT("sm.dispatch_cycles", sm.dispatch_cycles, 1, MOST_CYCLES,
          "The shortest interval at which ended blocks are replaced"),
    COUNT("dispatch.early_sms", dispatch.early_sms, 0, MAX_MODEL_SMS,
          "The first SMs, which take extra turns while a launch fills the GPU"),
    COUNT("dispatch.early_interval", dispatch.early_interval, 1, MAX_MODEL_SMS,
          "Turns of other SMs from one turn of those to their next"),
    CHOICE("dispatch.shuffled", dispatch.shuffled,
           "Whether a grid too large to be resident is dealt from varying SMs on", "no", "yes"),
    LEVEL_KEYS(l1, "L1 and shared memory together, if there are carve-outs; 0 for no L1"),
    {"l1.carveouts",
     offsetof(gpu, l1.carveouts),
     KEY_SIZES,
     0,
     GIB,
     {0},
     "The amounts of l1.size that a launch can be given as shared memory"},
    CHOICE("l1.carveout_rule", l1.carveout_rule,
           "Whether a launch gets the least that its blocks need, or room to spare", "least",
           "generous"),
    SIZE("l1.reserved", l1.reserved, 0, GIB, "What is lost to L1 besides the carve-out"),
    CHOICE("l1.write", l1.write, "What a global store does", "through", "back", "evict"),
    CHOICE("l1.local_write", l1.local_write, "What a local store does", "through", "back", "evict"),
    CHOICE("l1.write_allocate", l1.write_allocate,
           "Whether a store miss takes a line, and fetches its sector at once or when it is loaded",
           "none", "fetch", "lazy"),
    COUNT("l1.hit_latency", l1.hit_latency, 0, MOST_CYCLES, "Cycles for a load that hits"),
    COUNT("l1.fill_latency", l1.fill_latency, 0, MOST_CYCLES, "Cycles for a sector to arrive"),
    COUNT("l1.fill_spread", l1.fill_spread, 0, MOST_CYCLES,
          "The most further cycles, which depend on the address and the partition"),
    COUNT("l1.fill_period", l1.fill_period, 0, 1 << 16,
          "A new line arrives at its own point in so many cycles, in every SM; rounded down to a "
          "power of two"),
    COUNT("l1.fill_bytes_per_cycle", l1.fill_bytes_per_cycle, 0, 1 << 16,
          "The rate of one SM's fills; 0 for no limit"),
    COUNT("l1.fill_interval", l1.fill_interval, 0, 1000,
          "The fewest cycles from one fill to the next, however small"),
    COUNT("l1.join_cycles", l1.join_cycles, 0, STEP_CYCLES,
          "Cycles within which an SM's misses on one line go to L2 as one read"),
    COUNT("l1.fill_backlog", l1.fill_backlog, 0, MOST_CYCLES,
          "Cycles of waiting fills at which the SM stops issuing"),
    LEVEL_KEYS(l2, "All partitions together; 0 for no L2"),
    COUNT("l2.partitions", l2.partitions, 1, MAX_PARTITIONS,
          "Parts of L2 that each keep a copy of what their own SMs use"),
    COUNT("l2.slices", l2.slices, 1, MAX_L2_SLICES,
          "Groups of a partition's sets, each with its own policy state"),
    CHOICE("l2.hints", l2.hints,
           "Whether lru evicts streaming accesses and copies from the host first", "no", "yes"),
    COUNT("l2.dirty_credit", l2.dirty_credit, 0, 1000,
          "How much longer lru keeps a written line: accesses, as a percentage of a partition's "
          "lines"),
    COUNT("l2.copy_share", l2.copy_share, 0, 100, "The percentage of L2 that copies can fill"),
    COUNT("l2.foreign_share", l2.foreign_share, 0, 100,
          "The percentage of L2 that holds others' lines, such as a profiler's, at a warm start"),
    COUNT("l2.merged_reads", l2.merged_reads, 1, 255,
          "The most equal reads of one GPC that count as one while the first is being served"),
    COUNT("l2.hit_latency", l2.hit_latency, 0, MOST_CYCLES, "Cycles to serve a read that hits"),
    COUNT("l2.far_latency", l2.far_latency, 0, MOST_CYCLES,
          "Further cycles to the other partition and back"),
    COUNT("l2.bytes_per_cycle", l2.bytes_per_cycle, 0, 1 << 24, "For est_cycles; 0 for no limit"),
    SIZE("dram.fetch", dram.fetch, 1, 1 << 16,
         "The least that L2 reads from DRAM, within one line"),
    COUNT("dram.latency", dram.latency, 0, MOST_CYCLES, "Further cycles for a read that misses L2"),
    COUNT("dram.bytes_per_cycle", dram.bytes_per_cycle, 0, 1 << 24,
          "For est_cycles; 0 for no limit"),
};
_Static_assert(COUNT_OF(keys) <= sizeof((gpu *)NULL)->given, "each key needs a flag");

static bool find_key(const char *name, size_t *at, ws_error *error) {
    const char *names[COUNT_OF(keys)];
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        names[i] = keys[i].name;
    return choose_name("setting", name, names, COUNT_OF(keys), at, error);
}

static size_t choice_count(const gpu_key *key) {
    size_t count = 0;
    while (count < COUNT_OF(key->choices) && key->choices[count])
        count++;
    return count;
}

static bool read_size(const gpu_key *key, const char *text, uint64_t *bytes, ws_error *error) {
    return parse_size(text, bytes, error) &&
           ((*bytes >= key->least && *bytes <= key->most) ||
            FAIL(error, "%s is outside the range from %s to %s", text,
                 number_bytes(key->least).text, number_bytes(key->most).text));
}

static bool read_sizes(const gpu_key *key, const char *text, size_list *list, ws_error *error) {
    char *copy = text_copy(text), *rest = NULL;
    bool ok = true;
    *list = (size_list){0};
    for (char *item = strtok_r(copy, " \t,;+", &rest); ok && item;
         item = strtok_r(NULL, " \t,;+", &rest)) {
        uint64_t bytes = 0;
        ok = read_size(key, item, &bytes, error);
        if (ok && (list->count == MAX_CARVEOUTS ||
                   (list->count && bytes <= list->bytes[list->count - 1])))
            ok = FAIL(error, "expected at most %d sizes, in ascending order", MAX_CARVEOUTS);
        if (ok)
            list->bytes[list->count++] = bytes;
    }
    free(copy);
    return ok;
}

static bool read_value(const gpu_key *key, const char *text, void *member, ws_error *error) {
    size_t position = 0;
    switch (key->type) {
    case KEY_COUNT:
        return parse_count(text, key->least, key->most, member, error);
    case KEY_SIZE:
        return read_size(key, text, member, error);
    case KEY_SIZES:
        return read_sizes(key, text, member, error);
    case KEY_CHOICE:
        if (!choose_name("value", text, key->choices, choice_count(key), &position, error))
            return false;
        *(uint64_t *)member = position;
        return true;
    default:
        return snprintf(member, sizeof(gpu_text), "%s", text) < (int)sizeof(gpu_text) ||
               FAIL(error, "the text is longer than %zu bytes", sizeof(gpu_text) - 1);
    }
}

bool gpu_set(gpu *g, const char *name, const char *value, ws_error *error) {
    size_t at = 0;
    if (!find_key(name, &at, error))
        return false;
    g->given[at] = true;
    return read_value(&keys[at], value, (char *)g + keys[at].offset, error) ||
           FAIL_IN(error, "%s", keys[at].name);
}

bool gpu_was_given(const gpu *g, const char *name) {
    size_t at = 0;
    ws_error unknown;
    return find_key(name, &at, &unknown) && g->given[at];
}

static gpu_text value_text(const gpu *g, const gpu_key *key) {
    const void *member = (const char *)g + key->offset;
    gpu_text value = {0};
    if (key->type == KEY_TEXT)
        return *(const gpu_text *)member;
    if (key->type == KEY_SIZES) {
        const size_list *list = member;
        for (size_t i = 0, used = 0; i < list->count; i++, used = strlen(value.text))
            snprintf(value.text + used, sizeof value.text - used, "%s%s", i ? " " : "",
                     number_plain(list->bytes[i]).text);
        return value;
    }
    uint64_t number = *(const uint64_t *)member;
    snprintf(value.text, sizeof value.text, "%s",
             key->type == KEY_CHOICE ? key->choices[number] : number_plain(number).text);
    return value;
}

void gpu_describe(const gpu *g, results *r) {
    results_set(r, "gpu", "%s", g->name.text);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        results_set(r, keys[i].name, "%s", value_text(g, &keys[i]).text);
}

void gpu_list_keys(const gpu *g, results *r) {
    const column columns[] = {
        {"key", NULL, "", "For --set, or a preset file", COLUMN_TEXT, 0},
        {"value", g->name.text, "", "Its value in this preset", COLUMN_TEXT, COLUMN_PROSE},
        {"meaning", NULL, "", "What it sets", COLUMN_TEXT, COLUMN_PROSE},
    };
    table *t = results_add_table(r, "settings", "Settings");
    table_add_columns(t, columns, COUNT_OF(columns));
    for (const gpu_key *key = keys; key < keys + COUNT_OF(keys); key++) {
        table_put_text(t, key->name);
        table_put_text(t, value_text(g, key).text);
        const char *const *c = key->choices;
        if (key->type == KEY_CHOICE)
            table_put_format(t, "%s: %s, %s%s%s", key->meaning, c[0], c[1], c[2] ? ", " : "",
                             c[2] ? c[2] : "");
        else
            table_put_text(t, key->meaning);
    }
}
