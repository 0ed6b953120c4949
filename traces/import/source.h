// One input file as lines or as bytes. A large compressed file is decompressed on a second thread.
#pragma once

#include "base/progress.h"
#include "traces/import/decoder.h"
#include "traces/import/scan.h"

#include <stdio.h>

enum { MAX_LINE_BYTES = 16 << 20 };

typedef struct {
    char *name;
    // What has been read and not yet taken. In a new source, that is the start of the file, by
    // which its format is recognised. A NUL follows it.
    char *next, *end;
    char *line_end; // of the line last taken
    uint64_t line_number;
    char newline;
    bool unterminated; // the line last taken ended with the file
    bool failed;
    ws_error *error; // where every failure is reported
    progress *bar;   // counts bytes of the file itself; may be NULL
    struct chunk_queue *queue;
} source;

// Takes over the descriptor, also on failure.
source *source_open(file_span span, const char *name, progress *bar, ws_error *error);
void source_close(source *in);

// Reads more, keeping what has not been taken. False at the end of the file, and on failure.
bool source_refill(source *in);
// Writes all that has not been taken to a file.
bool source_save(source *in, FILE *out);
// The next `bytes` bytes, or NULL if there are fewer.
const char *source_take(source *in, size_t bytes);

// Sets the error, after the file's name and the number of the line last taken, if any.
void source_set_error(source *in, const char *format, ...) PRINTF_LIKE(2);
#define SOURCE_FAIL(...) (source_set_error(__VA_ARGS__), false)

// For source_line: reads on until a line is whole, and returns its end.
char *source_complete_line(source *in);

// The next line without its line end, valid until the next call. NULL at the end of the file and
// on failure, which `failed` tells apart.
static inline char *source_line(source *in) {
    char *end = memchr(in->next, in->newline, (size_t)(in->end - in->next));
    if (UNLIKELY(!end) && !(end = source_complete_line(in)))
        return NULL;
    char *line = in->next;
    in->next = end + !in->unterminated;
    in->line_number++;
    end -= end > line && end[-1] == '\r';
    *end = '\0';
    in->line_end = end;
    return line;
}

// Passes over the next line if it is this text, and is at hand.
static inline bool source_skip_line(source *in, const char *text, size_t bytes) {
    if ((size_t)(in->end - in->next) <= bytes || in->next[bytes] != in->newline ||
        memcmp(in->next, text, bytes) != 0)
        return false;
    in->next += bytes + 1;
    in->line_number++;
    return true;
}

// The next line that is not blank, from its first field on.
static inline const char *source_filled_line(source *in) {
    const char *line;
    while ((line = source_line(in)) && !*(line = skip_blanks(line)))
        continue;
    return line;
}

// For recognising a format: whether the first lines of a new source all pass a test. Those that
// are blank or start with # are left out.
bool source_starts_with_lines(const source *in, bool (*is_valid)(const char *line));

// Passes over a byte-order mark, and settles which character ends a line.
void source_start_text(source *in);
