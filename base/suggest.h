// The message for a name that is not among those on offer.
#pragma once

#include "base/error.h"

// Sets "unknown policy 'lur'; did you mean 'lru'? Known: lru, fifo", where `kind` is "policy".
// Always false, for `return fail_unknown(...)`.
bool fail_unknown(ws_error *error, const char *kind, const char *given, const char *const *known,
                  size_t count);

// Finds `given` among `known`, in either letter case, or fails with that message.
bool choose_name(const char *kind, const char *given, const char *const *known, size_t count,
                 size_t *index, ws_error *error);
