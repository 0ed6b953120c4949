// Users' text, such as names, paths and source code, which may hold any bytes at all.
#pragma once

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

typedef VECTOR(char *) text_list;
// Frees each text, and the items.
void text_list_free(text_list *list);
bool text_list_holds(const text_list *list, const char *text);

// A copy in which each byte that is not part of valid UTF-8 has become U+FFFD.
ALLOCATOR char *text_as_utf8(const char *text);
ALLOCATOR char *text_format_utf8(const char *format, va_list arguments);

// Replaces the control codes, which a terminal would obey.
void text_drop_controls(char *text);
// As fprintf, without control codes but for a line end that ends `format`.
PRINTF_LIKE(2) void text_print(FILE *out, const char *format, ...);

// These take UTF-8, and measure in terminal columns.
size_t text_width(const char *text);
// The bytes in the longest start of `text` that fits `width`.
size_t text_bytes_within(const char *text, size_t width);
// A copy that fits `width`, with "..." in place of what is missing from its middle.
// A path keeps its last part whole, if there is room.
ALLOCATOR char *text_elide(const char *text, size_t width);

bool text_ends_with(const char *text, const char *end); // in either letter case

static inline bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// The first character that is neither a blank nor a line end.
static inline const char *skip_space(const char *text) {
    return text + strspn(text, " \t\r\n");
}
