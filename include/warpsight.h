// libwarpsight: write .wst traces, and define cache policies of your own.
//
// The library copies what it is given: no pointer needs to outlive the call that takes it.
#ifndef WARPSIGHT_H
#define WARPSIGHT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WS_VERSION "0.1.0"
#define WS_API __attribute__((visibility("default")))

enum {
    WS_LANES = 32,
    WS_MAX_BLOCK_THREADS = 2048,
    WS_MAX_WIDTH = 1024,    // bytes per lane
    WS_MAX_SITES = 1 << 22, // per kernel
    WS_MAX_SMS = 4096,
};
#define WS_MAX_BLOCKS (UINT64_C(1) << 32) // per launch
#define WS_UNKNOWN_SM UINT32_MAX
#define WS_WHOLE_TRACE UINT32_MAX

// Filled in by any call that returns false or NULL: which file, where, and what was wrong.
typedef struct {
    char message[1024];
} ws_error;

// ---- What a trace holds --------------------------------------------------------------------

typedef enum { WS_LOAD, WS_STORE, WS_ATOMIC, WS_BARRIER } ws_kind;

// Local addresses are per-thread offsets, shared-memory addresses per-block offsets.
typedef enum { WS_GLOBAL, WS_LOCAL, WS_SMEM } ws_space;

enum {
    WS_HINT_BYPASS_L1 = 1 << 0, // .cg, .cv, volatile
    WS_HINT_READ_ONLY = 1 << 1, // .nc
    WS_HINT_EVICT_FIRST = 1 << 2,
    WS_HINT_EVICT_LAST = 1 << 3,
    WS_HINT_LAST_USE = 1 << 4,
    WS_HINT_NO_ALLOCATE = 1 << 5,
    WS_HINT_PREFETCH_64 = 1 << 6,
    WS_HINT_PREFETCH_128 = 1 << 7,
    WS_HINT_PREFETCH_256 = 1 << 8,
    WS_HINT_NO_WAIT = 1 << 9, // the warp goes on: reductions, async copies, barrier arrivals
    WS_HINT_ASYNC = 1 << 10,  // one half of a copy from global to shared memory
    WS_HINT_BULK = 1 << 11,   // a bulk or tensor copy, whose lanes are pieces and not threads
    WS_HINT_MATRIX = 1 << 12, // ldmatrix, stmatrix
};

// One memory instruction or barrier of a kernel. A generic instruction that reaches several
// spaces has a site for each, all with the same PC.
typedef struct {
    uint64_t pc; // offset within the kernel
    ws_kind kind;
    ws_space space;
    uint32_t width; // bytes per lane; 0 for a barrier
    uint32_t hints;
    uint32_t line;      // 0 if unknown
    const char *file;   // NULL if unknown
    const char *opcode; // NULL if unknown
} ws_site;

// One execution of a site by one warp.
typedef struct {
    uint32_t site;
    uint32_t mask;              // bit i is set if lane i is active
    uint32_t gap;               // other instructions since this warp's last record; 0 if unknown
    uint64_t time;              // cycle of issue; kept only for a launch that is WS_LAUNCH_TIMED
    uint64_t address[WS_LANES]; // by lane; those of inactive lanes are ignored
} ws_record;

typedef struct {
    uint64_t block; // linear, x fastest
    uint32_t warp;  // within the block
    uint32_t sm;    // or WS_UNKNOWN_SM
} ws_warp;

// A kernel argument that points into device memory.
typedef struct {
    uint32_t index; // from 0
    uint64_t address;
    const char *name; // NULL if unknown
} ws_argument;

enum {
    WS_LAUNCH_TIMED = 1 << 0,  // records carry their time
    WS_LAUNCH_NO_PCS = 1 << 1, // sites stand for opcodes: their PCs mean nothing
};

typedef struct {
    uint32_t kernel;
    uint32_t context; // numbered from 0; contexts share no memory
    uint64_t stream;
    uint32_t grid[3], block[3];
    uint32_t registers;  // per thread; 0 if unknown
    uint32_t smem_bytes; // per block, static and dynamic
    uint32_t sm_version; // of the code, such as 90; 0 if unknown
    uint32_t flags;
    uint32_t argument_count;
    const ws_argument *arguments;
} ws_launch;

typedef enum {
    WS_ALLOCATE,
    WS_FREE,
    WS_COPY_TO_DEVICE,
    WS_COPY_TO_HOST,
    WS_COPY_ON_DEVICE,
    WS_FILL,
} ws_event_kind;

// Something that happened to device memory between launches.
typedef struct {
    ws_event_kind kind;
    uint32_t context;
    uint64_t address, bytes;
    uint64_t source;  // of WS_COPY_ON_DEVICE
    const char *name; // of an allocation; NULL if it has none
} ws_event;

// The GPU that ran the program. Unknown values are 0 or NULL.
typedef struct {
    const char *name;
    const char *preset; // the preset to replay with, where the producer knows better than the name
    uint32_t sm_version, sms;
    uint32_t threads_per_sm, blocks_per_sm, registers_per_sm;
    uint32_t smem_per_sm, smem_reserved_per_block;
    uint64_t l2_bytes;
} ws_device;

// ---- Writing a trace -----------------------------------------------------------------------
//
// Any thread may call these at any time, except that a ws_stream belongs to one thread at a time.
// Launches and events keep the order in which they were begun, and launches may overlap.
// The first failure sticks: no more is written, and ws_launch_end and ws_writer_close report it.

typedef struct ws_writer ws_writer;
typedef struct ws_open_launch ws_open_launch;
typedef struct ws_stream ws_stream;

// Creates or empties `path`. `producer` says what made the trace; `level` is zstd's, 0 for default.
WS_API ws_writer *ws_writer_open(const char *path, const char *producer, int level,
                                 ws_error *error);
// Finishes the file and frees the writer. End or discard every launch first.
WS_API bool ws_writer_close(ws_writer *writer, ws_error *error);
// The size of the file so far.
WS_API uint64_t ws_writer_bytes(ws_writer *writer);

WS_API void ws_write_device(ws_writer *writer, const ws_device *device);
// Names a context, such as by its process and GPU.
WS_API void ws_write_context(ws_writer *writer, uint32_t context, const char *label);
WS_API void ws_write_event(ws_writer *writer, const ws_event *event);
WS_API void ws_write_source(ws_writer *writer, const char *file, const char *text);
// A caveat that every result for `kernel`, or for WS_WHOLE_TRACE, repeats.
WS_API void ws_write_note(ws_writer *writer, uint32_t kernel, const char *text);
// Each call makes a new kernel, and returns its number. The name may be mangled.
WS_API uint32_t ws_write_kernel(ws_writer *writer, const char *name);
// Each call makes a new site, and returns its number within the kernel.
WS_API uint32_t ws_write_site(ws_writer *writer, uint32_t kernel, const ws_site *site);
// Replaces a site's description, for a producer that learns its opcode or line late.
WS_API void ws_amend_site(ws_writer *writer, uint32_t kernel, uint32_t number, const ws_site *site);

// Never NULL. An impossible launch is reported by ws_launch_end.
WS_API ws_open_launch *ws_launch_begin(ws_writer *writer, const ws_launch *launch);
// Frees the launch, whose streams must be closed. Once this returns true, the launch survives
// the death of the process.
WS_API bool ws_launch_end(ws_open_launch *launch, ws_error *error);
// The same, but the launch is left out of the trace.
WS_API void ws_launch_discard(ws_open_launch *launch);

// A stream takes records of any warps in any mix, and compresses them on the calling thread. Open
// one per thread. All of a warp's records go to one stream, in program order.
WS_API ws_stream *ws_stream_open(ws_open_launch *launch);
// A record with an empty mask is no access, and is left out.
WS_API void ws_stream_write(ws_stream *stream, const ws_warp *warp, const ws_record *record);
WS_API void ws_stream_close(ws_stream *stream);

// ---- Defining a cache policy ---------------------------------------------------------------
//
// The cache owns tags, sectors and counters; a policy only decides. Every line has a rank, and the
// lowest rank in a set goes first, or the lowest way among equals. An empty way has rank 0, and a
// line at least 1. With no hooks a line's rank is the tick of its last use, which is LRU, so a
// policy states only where it differs from that.

enum { WS_MAX_PARAMETERS = 8 };
#define WS_NEVER UINT64_MAX
#define WS_DECLINE UINT32_MAX

typedef enum {
    WS_WHOLE_NUMBER, // from `least` to `most`, which is below 2^53; K, M and G are binary
    WS_SHARE,        // from 0 to 1, written as 0.8 or 80%
    WS_CHOICE,       // the position of one of `choices`
    WS_PCS,          // selects the loads that are `marked`; a policy has at most one
} ws_parameter_type;

typedef struct {
    const char *name, *initial, *summary;
    ws_parameter_type type;
    uint64_t least, most;
    const char *choices[4];
} ws_parameter;

typedef struct {
    const char *name, *summary;
    ws_parameter parameters[WS_MAX_PARAMETERS]; // up to the first without a name
} ws_description;

typedef struct {
    uint32_t sets, ways;
    uint32_t number;      // of this cache in its level: the SM, or the slice of L2
    const double *values; // of the parameters, in their order
} ws_cache;

// One line of a request.
typedef struct {
    uint64_t line;     // address / line size
    uint64_t tick;     // counts this cache's accesses, from 1
    uint64_t next_use; // the tick of the line's next access, or WS_NEVER; see WS_NEEDS_NEXT_USE
    uint32_t set;
    ws_kind kind;
    bool marked; // its PC is among those that the policy's WS_PCS parameter selects
    // In L1 only:
    uint32_t request_lines;
    uint32_t warp_age; // 0 for the oldest of the SM's `resident_warps`; see WS_NEEDS_WARP_AGE
    uint32_t resident_warps;
} ws_access;

typedef struct {
    uint32_t first, end;
} ws_ways;

enum {
    WS_NEEDS_NEXT_USE = 1 << 0, // costs a further pass, and 4 bytes per access
    WS_NEEDS_WARP_AGE = 1 << 1,
    WS_NEVER_EVICTS = 1 << 2, // the cache grows instead
    WS_ALWAYS_HITS = 1 << 3,
    WS_NEEDS_TWO_WAYS = 1 << 4,
    WS_POOLED = 1 << 5, // the H100's L1, which has sets of its own and calls no hooks
};

// Each cache has its own `state`: zeros, as many as the three sizes add up to, made afresh whenever
// the cache is emptied. Caches run in parallel, so use no other variables.
// `ranks` are those of the access's set. Any hook may be NULL.
typedef struct {
    ws_description description;
    uint32_t flags;
    size_t state_bytes, state_bytes_per_set, state_bytes_per_line;
    void (*start)(void *state, const ws_cache *cache);
    // Whether a load goes past the cache without looking in it.
    bool (*skips)(void *state, const ws_access *access);
    // The new rank of a line whose tag was found.
    uint64_t (*rank_on_hit)(void *state, const ws_access *access, const uint64_t *ranks,
                            uint32_t way);
    // The ways in which a missing line may be put: at least one.
    ws_ways (*allowed_ways)(void *state, const ws_access *access);
    // When those are all full: the way to evict in place of `lowest`, or WS_DECLINE for none.
    uint32_t (*victim)(void *state, const ws_access *access, const uint64_t *ranks,
                       uint32_t lowest);
    // The rank of a new line. `ranks[way]` is still that of the line it replaces.
    uint64_t (*rank_on_fill)(void *state, const ws_access *access, const uint64_t *ranks,
                             uint32_t way);
} ws_policy;

// A shared object that defines this is a policy: `--policy ./mine.so`.
WS_API extern const ws_policy warpsight_policy;

#ifdef __cplusplus
}
#endif
#endif
