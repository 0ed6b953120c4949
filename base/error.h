// Failures travel up as false or NULL with a message; only the command line prints them.
#pragma once

#include "warpsight.h"

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void error_set(ws_error *error, const char *format, ...) PRINTF_LIKE(2);
// Puts "<text>: " before the message, to add the file or place that the callee did not know.
void error_prefix(ws_error *error, const char *format, ...) PRINTF_LIKE(2);
// Makes a message that speaks of a temporary file speak of what that stands for.
void error_rename(ws_error *error, const char *temporary, const char *name);

// Both are false, for `return FAIL(error, ...)`.
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_IN(...) (error_prefix(__VA_ARGS__), false)
