// The device half of the tracer. The Sanitizer API calls these functions, thread by thread, before
// each instruction of their kind. The lanes that arrive together send one packet.
#include "tracer/cuda/inject/device_state.h"

#include <sanitizer_patching.h>

#define PATCH extern "C" __device__ __noinline__ SanitizerPatchResult
#define INLINE static __device__ __forceinline__

constexpr uint32_t ONE_ROW = 5;
constexpr uint32_t ASYNC_HINTS = WS_HINT_ASYNC | WS_HINT_NO_WAIT;
constexpr uint32_t BULK_HINTS = WS_HINT_BULK | WS_HINT_NO_WAIT | WS_HINT_BYPASS_L1;
constexpr uint32_t BULK_UNIT_BYTES = 16;
constexpr uint32_t SMEM_OFFSET_MASK = 0xffffff; // the bits above name a block of the cluster

INLINE uint32_t thread_in_block() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

INLINE uint32_t lane() {
    return thread_in_block() % WS_LANES;
}

INLINE uint32_t first_lane(uint32_t lanes) {
    return __ffs(lanes) - 1;
}

INLINE uint32_t rank_within(uint32_t lanes) {
    return __popc(lanes & ((1U << lane()) - 1));
}

INLINE device_state *state_of(void *within) {
    return (device_state *)((uintptr_t)within & ~(DEVICE_STATE_ALIGNMENT - 1ULL));
}

INLINE int64_t grid_number() {
    int64_t grid;
    asm("mov.u64 %0, %%gridid;" : "=l"(grid));
    return grid;
}

// The host cannot tell this for a kernel of a graph that was destroyed once it was instantiated.
INLINE uint32_t dynamic_smem_bytes() {
    uint32_t bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return bytes;
}

// The launch's element of `exited_threads`, or NULL if it is not being traced. Grids that the
// device itself launched have negative numbers.
INLINE void *counter_of(void *given) {
    device_state *state = state_of(given);
    if (!given || grid_number() < 0)
        return nullptr;
    if (given < state->graph_entries)
        return given;
    uint32_t ticket = (uint32_t *)given - state->graph_entries;
    uint32_t entry = state->graph_entries[graph_entry_index(ticket, grid_number())];
    uint32_t slot = entry % LAUNCH_SLOTS;
    return slot && entry == graph_entry(ticket, slot) ? &state->exited_threads[slot] : nullptr;
}

INLINE packet_header header_for(void *counter, uint64_t pc, uint32_t shape, uint32_t lanes) {
    packet_header header = {};
    header.slot = (unsigned long long *)counter - state_of(counter)->exited_threads;
    header.shape = shape;
    header.pc = pc;
    header.mask = lanes;
    header.warp.block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    header.warp.warp = thread_in_block() / WS_LANES;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(header.warp.sm));
    return header;
}

// Waits for room, and returns its position. Only the packet that straddles the limit asks the host
// for a new one: thousands of warps polling across the bus would crowd out the records.
INLINE uint64_t reserve(ring_cursor *cursor, const ring *target, uint32_t words) {
    uint64_t at = atomicAdd(&cursor->head, words);
    for (;;) {
        uint64_t limit = *(volatile unsigned long long *)&cursor->limit;
        if (limit >= at + words)
            return limit < RING_ABANDONED ? at : RING_ABANDONED;
        if (limit >= at)
            atomicMax(&cursor->limit, *(const volatile uint64_t *)&target->tail + RING_WORDS);
        else
            __nanosleep(200 + min(at - limit, (uint64_t)20000));
    }
}

INLINE void put(ring *target, uint64_t position, uint64_t word) {
    *(volatile uint64_t *)&target->words[position % RING_WORDS] =
        (word & ~STAMP_BIT) | ring_stamp(position);
}

// All the header's lanes call this together, and share out the writing. In a list, each supplies
// the payload word of its own rank; otherwise any of them can supply any word.
template <class Payload>
INLINE void send_to(uint32_t ring_number, device_state *state, packet_header header,
                    packet_form form, uint32_t payload_words, Payload payload) {
    ring *target = &state->rings[ring_number];
    uint32_t lanes = header.mask, rank = rank_within(lanes), senders = __popc(lanes);
    header.form = form;
    header.words = packet_words(payload_words);
    uint64_t at = 0;
    if (rank == 0)
        at = reserve(&state->cursors[ring_number], target, header.words);
    at = __shfl_sync(lanes, at, first_lane(lanes));
    if (at == RING_ABANDONED)
        return;
#pragma unroll 1
    for (uint32_t i = (rank + HEADER_WORDS) % senders; i < header.words; i += senders)
        put(target, at + i, i < HEADER_WORDS ? header_word(&header, i) : payload(i - HEADER_WORDS));
}

template <class Payload>
INLINE void send(void *counter, packet_header header, packet_form form, uint32_t payload_words,
                 Payload payload) {
    device_state *state = state_of(counter);
    send_to(ring_of_block(header.warp.block, state->ring_count), state, header, form, payload_words,
            payload);
}

struct strides {
    uint64_t base;
    int32_t lane, row;
    uint32_t row_shift;

    __device__ __forceinline__ uint64_t address(uint32_t of_lane) const {
        return base + (int64_t)(of_lane & ((1U << row_shift) - 1)) * lane +
               (int64_t)(of_lane >> row_shift) * row;
    }
};

// Guesses the lane stride from the first two lanes, and the rows from the first lane that strays.
INLINE bool find_strides(uint32_t lanes, uint64_t address, strides *found) {
    uint32_t first = first_lane(lanes), rest = lanes & (lanes - 1);
    uint64_t start = __shfl_sync(lanes, address, first);
    int32_t step = __shfl_sync(lanes, address, rest ? first_lane(rest) : first) - start;
    *found = {start - (int64_t)first * step, step, 0, ONE_ROW};
    uint32_t strays = __ballot_sync(lanes, found->address(lane()) != address);
    if (strays) {
        found->row_shift = 31 - __clz(first_lane(strays));
        found->row = __shfl_sync(lanes, address, first_lane(strays)) - found->base;
        strays = __ballot_sync(lanes, found->address(lane()) != address);
    }
    return !strays && !(found->base & STAMP_BIT);
}

INLINE void send_lanes(void *counter, uint64_t pc, uint32_t shape, uint32_t lanes,
                       uint64_t address) {
    strides s;
    bool strided = find_strides(lanes, address, &s);
    send(counter, header_for(counter, pc, shape, lanes), strided ? PACKET_STRIDED : PACKET_LISTED,
         strided ? STRIDED_WORDS : __popc(lanes), [&](uint32_t i) -> uint64_t {
             return !strided ? address
                    : i == 0 ? s.base
                    : i == 1 ? (uint32_t)s.lane
                    : i == 2 ? (uint32_t)s.row
                             : s.row_shift;
         });
}

// Runs `report` with the lanes that are at this instruction, and lets them go on together: a warp
// that left the patch in pieces would make more requests than it does untraced.
template <class Report>
INLINE SanitizerPatchResult together(void *given, uint64_t pc, Report report) {
    uint32_t arrived = __activemask();
    if (void *counter = counter_of(given)) {
        report(counter, __match_any_sync(arrived, pc));
        __syncwarp(arrived);
    }
    return SANITIZER_PATCH_SUCCESS;
}

INLINE void send_if(bool takes_part, void *counter, uint64_t pc, uint32_t shape, uint32_t lanes,
                    uint64_t address) {
    uint32_t taking_part = __ballot_sync(lanes, takes_part);
    if (takes_part)
        send_lanes(counter, pc, shape, taking_part, address);
    __syncwarp(lanes);
}

INLINE ws_kind kind_of(uint32_t flags) {
    return !(flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) ? WS_LOAD
           : flags & SANITIZER_MEMORY_DEVICE_FLAG_READ   ? WS_ATOMIC
                                                         : WS_STORE;
}

INLINE SanitizerPatchResult access(void *given, uint64_t pc, ws_space space, uint64_t address,
                                   uint32_t width, uint32_t flags) {
    return together(given, pc, [&](void *counter, uint32_t lanes) {
        if (!(flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH))
            send_lanes(counter, pc, shape_of(kind_of(flags), space, width, 0), lanes, address);
    });
}

PATCH patch_global(void *given, uint64_t pc, uint64_t address, uint32_t width, uint32_t flags) {
    return access(given, pc, WS_GLOBAL, address, width, flags);
}

PATCH patch_local(void *given, uint64_t pc, uint64_t offset, uint32_t width, uint32_t flags) {
    return access(given, pc, WS_LOCAL, offset, width, flags);
}

PATCH patch_smem(void *given, uint64_t pc, uint64_t offset, uint32_t width, uint32_t flags) {
    return access(given, pc, WS_SMEM, offset & SMEM_OFFSET_MASK, width, flags);
}

// Eight lanes give the rows of each matrix.
PATCH patch_matrix(void *given, uint64_t pc, uint32_t offset, uint32_t width, uint32_t flags,
                   uint32_t matrices) {
    return together(given, pc, [&](void *counter, uint32_t lanes) {
        send_if(lane() < 8 * matrices, counter, pc,
                shape_of(kind_of(flags), WS_SMEM, width, WS_HINT_MATRIX), lanes,
                offset & SMEM_OFFSET_MASK);
    });
}

// A lane with no source only fills with zeros.
PATCH patch_async_copy(void *given, uint64_t pc, uint64_t source, uint32_t offset, uint32_t width) {
    return together(given, pc, [&](void *counter, uint32_t lanes) {
        send_if(source, counter, pc, shape_of(WS_LOAD, WS_GLOBAL, width, ASYNC_HINTS), lanes,
                source);
        send_lanes(counter, pc, shape_of(WS_STORE, WS_SMEM, width, ASYNC_HINTS), lanes,
                   offset & SMEM_OFFSET_MASK);
    });
}

PATCH patch_barrier(void *given, uint64_t pc) {
    return together(given, pc, [&](void *counter, uint32_t lanes) {
        send_lanes(counter, pc, shape_of(WS_BARRIER, WS_GLOBAL, 0, 0), lanes, 0);
    });
}

// Bulk and tensor copies happen once for the warp, however many lanes are active.
INLINE SanitizerPatchResult bulk_copy(void *given, uint64_t pc, ws_kind kind, uint64_t address,
                                      uint32_t units_and_mask) {
    return together(given, pc, [&](void *counter, uint32_t lanes) {
        send(counter, header_for(counter, pc, shape_of(kind, WS_GLOBAL, 0, BULK_HINTS), lanes),
             PACKET_BULK, BULK_WORDS, [&](uint32_t i) -> uint64_t {
                 return i == 0 ? address : (units_and_mask & 0xffff) * BULK_UNIT_BYTES;
             });
    });
}

PATCH patch_bulk_load(void *given, uint64_t pc, uint64_t source, uint32_t, uint32_t,
                      uint32_t units) {
    return bulk_copy(given, pc, WS_LOAD, source, units);
}

PATCH patch_bulk_store(void *given, uint64_t pc, uint64_t target, uint32_t, uint32_t units) {
    return bulk_copy(given, pc, WS_STORE, target, units);
}

PATCH patch_bulk_reduce(void *given, uint64_t pc, uint64_t target, uint32_t, uint32_t units) {
    return bulk_copy(given, pc, WS_ATOMIC, target, units);
}

// The API has no working patch for tensor stores.
PATCH patch_tensor_load(void *given, uint64_t pc, const volatile uint32_t *map, uint32_t, uint32_t,
                        uint32_t x, uint32_t y, uint32_t z, uint32_t v, uint32_t w, uint32_t,
                        uint32_t, uint32_t, uint32_t mode) {
    return together(given, pc, [&](void *counter, uint32_t lanes) {
        send(counter, header_for(counter, pc, shape_of(WS_LOAD, WS_GLOBAL, 0, BULK_HINTS), lanes),
             PACKET_TENSOR, TENSOR_WORDS, [&](uint32_t i) -> uint64_t {
                 if (i < TENSOR_MAP_WORDS)
                     return map[i];
                 i -= TENSOR_MAP_WORDS;
                 return i == 0 ? x : i == 1 ? y : i == 2 ? z : i == 3 ? v : i == 4 ? w : mode;
             });
    });
}

// Every thread has reserved its last packet before it is counted here, so the notice that the last
// one sends comes after all of the launch's records.
PATCH patch_exit(void *given, uint64_t pc) {
    return together(given, pc, [&](void *counter, uint32_t lanes) {
        if (lane() != first_lane(lanes))
            return;
        auto *exited = (unsigned long long *)counter;
        uint64_t threads =
            (uint64_t)gridDim.x * gridDim.y * gridDim.z * (blockDim.x * blockDim.y * blockDim.z);
        if (atomicAdd(exited, __popc(lanes)) + __popc(lanes) != threads)
            return;
        atomicExch(exited, 0);
        device_state *state = state_of(counter);
        if (given != counter)
            state->graph_entries[graph_entry_index((uint32_t *)given - state->graph_entries,
                                                   grid_number())] = 0;
#pragma unroll 1
        for (uint32_t i = 0; i < state->ring_count; i++)
            send_to(i, state, header_for(counter, pc, 0, 1U << lane()), PACKET_FINISHED, 1,
                    [](uint32_t) -> uint64_t { return dynamic_smem_bytes(); });
    });
}
