// libCacheSim's txt format: an object id on each line, with C's prefixes for the base.
#include "traces/import/reader.h"
#include "traces/import/scalar.h"

#include <errno.h>

// Hexadecimal numbers could as well be byte addresses, so only --input-format makes them ids.
static bool is_decimal_id(const char *line) {
    uint64_t id;
    return scan_decimal(&line, &id) && !*skip_blanks(line);
}

static bool recognises(const source *in) {
    return source_starts_with_lines(in, is_decimal_id);
}

static bool read_file(importer *im, source *in) {
    scalar_trace s = scalar_begin(im, in, WS_LAUNCH_NO_PCS);
    for (const char *line; !in->failed && (line = source_filled_line(in));) {
        if (*line == '#')
            continue;
        char *end;
        errno = 0;
        uint64_t id = strtoull(line, &end, 0);
        if (!is_digit(*line) || errno || *skip_blanks(end))
            source_set_error(in, "expected one object id: a number below 2^64");
        else
            scalar_object(&s, id);
    }
    return scalar_end(&s);
}

static const reader libcachesim_txt = {
    .name = "txt",
    .summary = "libCacheSim's txt: an object id on each line",
    .is_loose = true,
    .recognises = recognises,
    .read = read_file,
};
REGISTER(readers, libcachesim_txt);
