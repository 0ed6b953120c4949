#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(ws_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_prefix(ws_error *error, const char *format, ...) {
    ws_error place, cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place.message, sizeof place.message, format, arguments);
    va_end(arguments);
    error_set(error, "%s: %s", place.message, cause.message);
}

void error_rename(ws_error *error, const char *temporary, const char *name) {
    ws_error cause = *error;
    const char *found = strstr(cause.message, temporary);
    if (found)
        error_set(error, "%.*s%s%s", (int)(found - cause.message), cause.message, name,
                  found + strlen(temporary));
}
