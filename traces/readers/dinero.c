// Dinero IV's text formats: din, "<digit> <address>", and extended din, "<letter> <address>
// <size>". Numbers are hexadecimal, and the rest of a line means nothing.
#include "traces/import/reader.h"
#include "traces/import/scalar.h"

enum { READ, WRITE, FETCH, MISC, COPY_BACK, INVALIDATE, DIN_BYTES = 4 };

typedef struct {
    int type;
    uint64_t address, bytes;
} reference;

static bool scan_reference(const char *at, reference *r) {
    static const char letters[] = "rwimcv";
    const char *letter = is_letter(*at) ? strchr(letters, *at | 0x20) : NULL;
    r->type = letter ? (int)(letter - letters) : *at - '0';
    if (r->type < READ || r->type > INVALIDATE || !is_blank(*++at) || !scan_hex(&at, &r->address))
        return false;
    if (letter)
        return is_blank(*at) && scan_hex(&at, &r->bytes) && ends_field(at);
    r->bytes = DIN_BYTES;
    r->address -= r->address % DIN_BYTES;
    return ends_field(at);
}

static bool is_reference(const char *line) {
    return scan_reference(line, &(reference){0});
}

static bool recognises(const source *in) {
    return source_starts_with_lines(in, is_reference);
}

static bool read_file(importer *im, source *in) {
    scalar_trace s = scalar_begin(im, in, WS_LAUNCH_NO_PCS);
    for (const char *line; !in->failed && (line = source_filled_line(in));) {
        reference r;
        if (*line == '#')
            continue;
        if (!scan_reference(line, &r))
            source_set_error(in, "expected a digit from 0 to 5 and an address, or one of the "
                                 "letters r w i m c v, an address and a size");
        else if (r.type == FETCH)
            s.fetches++;
        else if (r.type >= COPY_BACK)
            importer_count(im, "Copy-back and invalidate records left out", 1);
        else
            scalar_access(&s, r.type == WRITE ? WS_STORE : WS_LOAD, r.address, r.bytes);
    }
    return scalar_end(&s);
}

static const reader dinero = {
    .name = "dinero",
    .summary = "Dinero IV: din and extended din",
    .is_loose = true,
    .recognises = recognises,
    .read = read_file,
};
REGISTER(readers, dinero);
