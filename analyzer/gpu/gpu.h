// A GPU as the model sees it. gpu_keys.c says what each setting means.
#pragma once

#include "base/results.h"
#include "traces/trace.h"

enum { MAX_MODEL_SMS = 1024, MAX_SM_WARPS = 64, MAX_PARTITIONS = 2, MAX_CARVEOUTS = 16 };
enum { MAX_GPCS = 64, MAX_L2_SLICES = 256 };
enum { STEP_CYCLES = 32 }; // L2 takes what the SMs ask within one step in the order of the SMs

typedef enum { INDEX_MODULO, INDEX_HASH } set_index;

typedef struct {
    uint32_t sets, ways;
    set_index index;
} cache_shape;

typedef enum { ORDER_ROUND_ROBIN, ORDER_GREEDY_THEN_OLDEST } warp_order;
typedef enum { WRITE_THROUGH, WRITE_BACK, WRITE_EVICT } write_rule;
typedef enum { CARVEOUT_LEAST, CARVEOUT_GENEROUS } carveout_rule;
typedef enum { ALLOCATE_NONE, ALLOCATE_FETCH, ALLOCATE_LAZY } allocate_rule;

typedef struct {
    char text[256];
} gpu_text;

typedef struct {
    uint64_t count, bytes[MAX_CARVEOUTS]; // ascending
} size_list;

// One of `sets` and `ways` is 0, and follows from the size.
typedef struct {
    uint64_t size, sets, ways, line, sector, index;
    gpu_text policy;
} gpu_level;

// Plain values, so a gpu can be copied. Choices are held as the numbers of their enums.
typedef struct {
    gpu_text name, summary, checked, device;
    uint64_t sms, gpcs, sm_version;
    struct {
        uint64_t max_warps, max_blocks, registers, smem, smem_reserved;
        uint64_t warp_order, instruction_cycles, overlap_distance, start_spread, warp_start_cycles;
        uint64_t smem_latency, dispatch_cycles;
    } sm;
    struct {
        uint64_t early_sms, early_interval, shuffled;
    } dispatch;
    struct {
        gpu_level cache;
        size_list carveouts;
        uint64_t carveout_rule, reserved;
        uint64_t write, local_write, write_allocate;
        uint64_t hit_latency, fill_latency, fill_spread, fill_bytes_per_cycle, fill_backlog;
        uint64_t fill_interval, fill_period, join_cycles;
    } l1;
    struct {
        gpu_level cache;
        uint64_t slices, partitions, hints, dirty_credit, copy_share, foreign_share, merged_reads;
        uint64_t hit_latency, far_latency, bytes_per_cycle;
    } l2;
    struct {
        uint64_t fetch, latency, bytes_per_cycle;
    } dram;
    bool given[96]; // by key: set since the last gpu_settle
} gpu;

// There are at most two, so this needs no division.
static inline uint64_t partition_of_sm(const gpu *g, uint64_t sm) {
    return sm * g->l2.partitions >= g->sms;
}

// ---- gpu_keys.c ----

bool gpu_set(gpu *g, const char *key, const char *value, ws_error *error);
bool gpu_was_given(const gpu *g, const char *key);
// Records every setting in the results.
void gpu_describe(const gpu *g, results *r);
// A table of every key, with its value in `g` and its meaning.
void gpu_list_keys(const gpu *g, results *r);

// ---- gpu_geometry.c ----

// Call this after a group of settings, such as a file's or the user's. It drops what they
// override, and refuses a geometry that cannot exist.
bool gpu_settle(gpu *g, ws_error *error);
// Of one cache of `bytes` at this level.
cache_shape level_shape(const gpu_level *level, uint64_t bytes);

// ---- gpu_device.c ----

// Gives a hardware preset the device's own properties. If any differ, `reason` says so.
bool gpu_adapt(gpu *g, const ws_device *device, gpu_text *reason, ws_error *error);

// ---- gpu_presets.c ----

// A built-in preset, or a file.
bool gpu_load(gpu *g, const char *name_or_path, ws_error *error);
// The preset that suits the trace best. `reason` is for a note.
bool gpu_for_trace(gpu *g, const trace *t, gpu_text *reason, ws_error *error);
void gpu_list_presets(results *r);
