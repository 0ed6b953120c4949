// The output of `valgrind --tool=lackey --trace-mem=yes`: "I  0401ab70,3" for an instruction, then
// " L", " S" or " M" for each load, store, or load and store that it makes.
#include "traces/import/reader.h"
#include "traces/import/scalar.h"

static bool scan_access(const char *at, uint64_t *address, uint64_t *bytes) {
    return strchr("ILSM", *at) && is_blank(*++at) && scan_hex(&at, address) &&
           scan_literal(&at, ",") && scan_decimal(&at, bytes) && !*skip_blanks(at);
}

static bool is_access(const char *line) {
    uint64_t address, bytes;
    return scan_access(line, &address, &bytes);
}

static bool recognises(const source *in) {
    return strstr(in->next, "== Lackey,") || source_starts_with_lines(in, is_access);
}

// The program's own output may lie in between, but does not look this much like an access.
static bool is_broken_access(const char *line, const source *in) {
    if (!strchr("ILSM", *line) || !ends_field(line + 1))
        return false;
    size_t digits = strspn(skip_blanks(line + 1), "0123456789abcdef");
    return digits >= 8 || (in->unterminated && !skip_blanks(line + 1)[digits]);
}

static bool read_file(importer *im, source *in) {
    scalar_trace s = scalar_begin(im, in, 0);
    uint64_t address, bytes, foreign = 0;
    for (const char *line; !in->failed && (line = source_filled_line(in));) {
        if (!scan_access(line, &address, &bytes)) {
            if (is_broken_access(line, in))
                source_set_error(in, "expected an address and a size, as in ' L 0401ab70,8'");
            foreign += !starts_with(line, "==");
        } else if (*line == 'I') {
            s.pc = address;
            s.fetches++;
        } else if ((*line == 'S' || scalar_access(&s, WS_LOAD, address, bytes)) && *line != 'L') {
            scalar_access(&s, WS_STORE, address, bytes);
        }
    }
    importer_count(im, "Lines passed over as the program's own output", foreign);
    return scalar_end(&s);
}

static const reader lackey = {
    .name = "lackey",
    .summary = "Valgrind's lackey with --trace-mem=yes",
    .recognises = recognises,
    .read = read_file,
};
REGISTER(readers, lackey);
