// The options and their defaults are those that GPGPU-Sim 4.2 registers in gpu-sim.cc; the cache
// strings are parsed by it in gpu-cache.h. As there, the last of a repeated option holds.
#include "analyzer/gpu/gpgpusim_config.h"

#include "base/number.h"

#include <ctype.h>

#define BLANKS " \t\r\n"
enum { SECTOR_BYTES = 32, MOST = 1 << 30 };

// The cycles that the interconnect and L2's own pipeline add to -gpgpu_l2_rop_latency, roughly.
enum { TRANSIT_CYCLES = 40 };

typedef struct {
    const char *path;
    VECTOR(char *) words;
    gpu *gpu;
    bool failed; // the first failure sticks
    ws_error *error;
} config;

// kind:sets:line:ways,replacement:write:allocation:write_allocate:index,...
typedef struct {
    uint32_t sets, line, ways; // all 0 for "none"
    char kind, replacement, write, allocation, write_allocate, index;
} cache_string;

bool is_gpgpusim_config(const char *text) {
    for (const char *line = text; *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, BLANKS);
        if (strncmp(line, "-gpgpu_", strlen("-gpgpu_")) == 0)
            return true;
    }
    return false;
}

static void split_into_words(config *c, char *text) {
    for (char *comment = text; (comment = strchr(comment, '#'));)
        memset(comment, ' ', strcspn(comment, "\r\n"));
    char *rest = NULL;
    for (char *word = text; (word = strtok_r(word, BLANKS "\"\xef\xbb\xbf", &rest)); word = NULL)
        VECTOR_PUSH(c->words, word);
}

static void refuse(config *c, const char *option, const ws_error *cause) {
    if (!c->failed)
        error_set(c->error, "%s: %s: %s", c->path, option, cause->message);
    c->failed = true;
}

// An option without a value is a flag that is on.
static const char *text_of(const config *c, const char *option, const char *fallback) {
    for (size_t i = c->words.count; i-- > 0;)
        if (strcasecmp(c->words.items[i], option) == 0)
            return i + 1 < c->words.count && c->words.items[i + 1][0] != '-' ? c->words.items[i + 1]
                                                                             : "";
    return fallback;
}

static uint64_t number_of(config *c, const char *option, const char *fallback) {
    uint64_t number = 0;
    ws_error cause;
    if (!parse_count(text_of(c, option, fallback), 0, MOST, &number, &cause))
        refuse(c, option, &cause);
    return number;
}

static bool flag_of(config *c, const char *option, const char *fallback) {
    return !*text_of(c, option, fallback) || number_of(c, option, fallback);
}

// `option` is the one to blame if the value is out of range.
static void set_text(config *c, const char *key, const char *value, const char *option) {
    ws_error cause;
    if (!gpu_set(c->gpu, key, value, &cause))
        refuse(c, option, &cause);
}

static void set_number(config *c, const char *key, uint64_t value, const char *option) {
    set_text(c, key, number_plain(value).text, option);
}

static void copy_option(config *c, const char *key, const char *option, const char *fallback) {
    set_text(c, key, text_of(c, option, fallback), option);
}

static void leave_out(config *c, bool present, const char *what) {
    char *text = c->gpu->checked.text;
    size_t used = strlen(text);
    if (present)
        snprintf(text + used, sizeof(gpu_text) - used, ", %s", what);
}

static void read_sms(config *c) {
    set_number(c, "sms",
               number_of(c, "-gpgpu_n_clusters", "10") *
                   number_of(c, "-gpgpu_n_cores_per_cluster", "3"),
               "-gpgpu_n_clusters");
    const char *option = "-gpgpu_shader_core_pipeline";
    char *end;
    uint64_t threads = strtoull(text_of(c, option, "1024:32"), &end, 10);
    if (strncmp(end, ":32", 3) != 0 || isdigit((unsigned char)end[3]))
        refuse(c, option, &(ws_error){"expected THREADS:32, since only warps of 32 are modelled"});
    set_number(c, "sm.max_warps", threads / WS_LANES, option);
    copy_option(c, "sm.max_blocks", "-gpgpu_shader_cta", "32");
    copy_option(c, "sm.registers", "-gpgpu_shader_registers", "8192");
    copy_option(c, "sm.smem", "-gpgpu_shmem_size", "16384");
    copy_option(c, "sm.smem_latency", "-gpgpu_smem_latency", "3");
    const char *scheduler = text_of(c, "-gpgpu_scheduler", "gto");
    bool greedy = strstr(scheduler, "gto");
    set_text(c, "sm.warp_order", greedy ? "greedy-then-oldest" : "round-robin", "-gpgpu_scheduler");
    leave_out(c, !greedy && !strstr(scheduler, "lrr"), "its warp scheduler");
}

static bool has_known_letters(const cache_string *s, ws_error *error) {
    const struct {
        const char *field, *known;
        char letter;
    } fields[] = {{"kind", "NS", s->kind},
                  {"replacement", "LF", s->replacement},
                  {"write policy", "RBTEL", s->write},
                  {"allocation", "mfs", s->allocation},
                  {"write allocation", "NWFL", s->write_allocate},
                  {"set index", "LXPHC", s->index}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!strchr(fields[i].known, fields[i].letter))
            return FAIL(error, "the %s is '%c', which is none of GPGPU-Sim's own: %s",
                        fields[i].field, fields[i].letter, fields[i].known);
    return true;
}

static cache_string read_cache(config *c, const char *option) {
    const char *text = text_of(c, option, "none");
    cache_string s = {0};
    if (strcasecmp(text, "none") == 0)
        return s;
    ws_error cause = {"expected none, or a cache such as S:4:128:64,L:T:m:L:L,A:512:8,16:0,32"};
    if (sscanf(text, "%c:%9u:%9u:%9u,%c:%c:%c:%c:%c", &s.kind, &s.sets, &s.line, &s.ways,
               &s.replacement, &s.write, &s.allocation, &s.write_allocate, &s.index) == 9 &&
        s.sets && s.ways && has_known_letters(&s, &cause))
        return s;
    refuse(c, option, &cause);
    return (cache_string){0};
}

static void set_level(config *c, const char *level, const cache_string *s, double bytes,
                      const char *option) {
    number_text size = number_plain((uint64_t)MIN(bytes, 0x1p62)), line = number_plain(s->line);
    const struct {
        const char *member, *value;
    } settings[] = {{"size", size.text},
                    {"line", line.text},
                    {"sector", s->kind == 'S' ? "32" : line.text},
                    {"index", s->index == 'L' ? "modulo" : "hash"},
                    {"policy", s->replacement == 'F' ? "fifo" : "lru"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        char *key = text_format("%s.%s", level, settings[i].member);
        set_text(c, key, settings[i].value, option);
        free(key);
    }
}

static void read_carveouts(config *c) {
    const char *option = "-gpgpu_shmem_option";
    copy_option(c, "l1.carveouts", option, "0");
    size_list *carveouts = &c->gpu->l1.carveouts;
    for (size_t i = 0; i < carveouts->count; i++)
        carveouts->bytes[i] *= 1024;
}

static void read_l1(config *c) {
    const char *option = "-gpgpu_cache:dl1";
    cache_string s = read_cache(c, option);
    set_number(c, "l1.size", 0, option);
    if (!s.sets)
        return;
    double size = (double)s.sets * s.ways * s.line;
    if (flag_of(c, "-gpgpu_adaptive_cache_config", "0")) {
        size = (double)number_of(c, "-gpgpu_unified_l1d_size", "") * 1024;
        read_carveouts(c);
    }
    set_level(c, "l1", &s, size, option);
    set_number(c, "l1.sets", s.sets, option);
    gpu *g = c->gpu;
    g->l1.write = s.write == 'B' ? WRITE_BACK : s.write == 'T' ? WRITE_THROUGH : WRITE_EVICT;
    g->l1.local_write = s.write == 'L' ? WRITE_BACK : g->l1.write;
    g->l1.write_allocate = s.write_allocate == 'N'   ? ALLOCATE_NONE
                           : s.write_allocate == 'L' ? ALLOCATE_LAZY
                                                     : ALLOCATE_FETCH;
    leave_out(c, s.index != 'L', "its L1 hash");
    leave_out(c, s.allocation != 'm', "allocation on fill");
    leave_out(c, number_of(c, "-gpgpu_l1_cache_write_ratio", "0"), "l1_cache_write_ratio");
    leave_out(c, !flag_of(c, "-gpgpu_flush_l1_cache", "0"), "a kept L1 (give --keep-l1)");
    if (flag_of(c, "-gpgpu_gmem_skip_L1D", "0")) {
        set_text(c, "l1.policy", "bypass", option);
        leave_out(c, true, "cached .nc loads");
    }
}

static void read_l2(config *c) {
    const char *option = "-gpgpu_cache:dl2";
    cache_string s = read_cache(c, option);
    set_number(c, "l2.size", 0, option);
    if (!s.sets || flag_of(c, "-gpgpu_cache:dl2_texture_only", "1"))
        return;
    uint64_t slices = number_of(c, "-gpgpu_n_mem", "8") *
                      number_of(c, "-gpgpu_n_sub_partition_per_mchannel", "1");
    // Where a line lies also depends on the simulator's hash of its channel.
    s.index = 'X';
    set_level(c, "l2", &s, (double)slices * s.sets * s.ways * s.line, option);
    set_number(c, "l2.ways", s.ways, option);
    set_number(c, "l2.slices", MIN(slices, MAX_L2_SLICES), "-gpgpu_n_mem");
    set_number(c, "l2.bytes_per_cycle", slices * SECTOR_BYTES, "-gpgpu_n_mem");
    leave_out(c, true, "its L2 address map");
    leave_out(c, s.write != 'B' || s.write_allocate != 'L', "its L2 write rule");
    leave_out(c, flag_of(c, "-gpgpu_flush_l2_cache", "0"), "a flushed L2 (give --cold)");
}

static void read_timing(config *c) {
    copy_option(c, "l1.hit_latency", "-gpgpu_l1_latency", "1");
    set_number(c, "l1.fill_latency",
               c->gpu->l1.hit_latency + number_of(c, "-gpgpu_l2_rop_latency", "85") +
                   TRANSIT_CYCLES,
               "-gpgpu_l2_rop_latency");
    const char *option = "-gpgpu_clock_domains";
    double core_mhz = 0, dram_mhz = 0;
    if (sscanf(text_of(c, option, "500:2000:2000:2000"), "%lf:%*f:%*f:%lf", &core_mhz, &dram_mhz) !=
            2 ||
        !(core_mhz >= 1 && dram_mhz >= 1))
        refuse(c, option, &(ws_error){"expected four frequencies in MHz, as CORE:ICNT:L2:DRAM"});
    double bytes = dram_mhz / core_mhz * (double)number_of(c, "-gpgpu_n_mem", "8") *
                   (double)number_of(c, "-gpgpu_n_mem_per_ctrlr", "1") *
                   (double)number_of(c, "-gpgpu_dram_buswidth", "4") *
                   (double)number_of(c, "-dram_data_command_freq_ratio", "2");
    if (!c->failed)
        set_number(c, "dram.bytes_per_cycle", (uint64_t)MIN(bytes, MOST), option);
}

bool gpgpusim_config_load(gpu *g, const char *path, char *text, ws_error *error) {
    config c = {.path = path, .gpu = g, .error = error};
    split_into_words(&c, text);
    snprintf(g->name.text, sizeof g->name.text, "%s", path);
    g->summary = (gpu_text){"A GPGPU-Sim configuration"};
    g->checked = (gpu_text){"not modelled: MSHRs, queues, DRAM timing"};
    read_sms(&c);
    read_l1(&c);
    read_l2(&c);
    read_timing(&c);
    leave_out(&c, number_of(&c, "-gpgpu_coalesce_arch", "13") < 40, "old coalescing");
    free(c.words.items);
    return !c.failed && (gpu_settle(g, error) || FAIL_IN(error, "%s", path));
}
