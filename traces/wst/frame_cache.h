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
// The same for so many loans. A negative number adds to those of a frame that has one.
void frame_cache_return(frame_cache *cache, uint32_t frame, int32_t loans, size_t runs_taken);
// Decodes the frames in which the next blocks start, in bursts large enough to keep so many
// threads equally busy.
void frame_cache_read_ahead(frame_cache *cache, uint32_t threads);
