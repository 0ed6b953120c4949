// The decoded frames of one launch that warps still need, shared between threads.
#pragma once

#include "traces/wst/index.h"

typedef struct frame_cache frame_cache;

// `index` must outlive the cache.
frame_cache *frame_cache_open(const trace *t, size_t launch, const launch_index *index);
void frame_cache_close(frame_cache *cache);

// For a trace that is replayed many times: as many launches as fit `bytes` keep their frames from
// now on, for all their readers. Call frames_forget before closing the trace, even on failure.
bool frames_keep(trace *t, uint64_t bytes, ws_error *error);
void frames_forget(trace *t);

// Decodes the frame unless it is here. It stays until released. Set `*is_loan` to ask to keep it
// for long; that is cleared if too many are.
const decoded_frame *frame_cache_hold(frame_cache *cache, uint32_t frame, bool *is_loan,
                                      ws_error *error);
// A frame whose runs have all been taken is dropped at once, while its memory is still warm.
void frame_cache_release(frame_cache *cache, uint32_t frame, size_t runs_taken);
// Without the lock: the frame if it has a loan, which then keeps it until the next is returned.
const decoded_frame *frame_cache_on_loan(const frame_cache *cache, uint32_t frame);
// These add to, and take from, the loans of a frame that has one, or that is kept.
void frame_cache_lend(frame_cache *cache, uint32_t frame, uint32_t loans);
void frame_cache_return(frame_cache *cache, uint32_t frame, uint32_t loans, size_t runs_taken);

// The frames in which the next blocks start are decoded in bursts, large enough to keep so many
// threads equally busy. Once one is due, each thread reads ahead.
bool frame_cache_burst_is_due(frame_cache *cache, uint32_t threads);
void frame_cache_read_ahead(frame_cache *cache, uint32_t threads);
