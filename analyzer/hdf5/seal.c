#include "analyzer/hdf5/seal.h"

#include "base/memory.h"

#include <zlib.h>

#define LABEL "warpsight crc32 "

typedef struct {
    char text[sizeof LABEL + 8]; // in the file, without the final zero
} seal;

enum { SEAL_BYTES = sizeof(seal) - 1 };

// Of the first so many bytes, after which it leaves the file.
static seal compute_seal(FILE *file, size_t bytes) {
    unsigned char buffer[1 << 16];
    unsigned long crc = 0;
    rewind(file);
    for (size_t got; (got = fread(buffer, 1, MIN(bytes, sizeof buffer), file)); bytes -= got)
        crc = crc32(crc, buffer, (unsigned)got);
    seal s;
    snprintf(s.text, sizeof s.text, LABEL "%08x", (unsigned)crc);
    return s;
}

void seal_append(FILE *file) {
    fputs(compute_seal(file, SIZE_MAX).text, file);
}

bool seal_holds(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return true;
    seal stored = {0};
    long start = fseek(file, -SEAL_BYTES, SEEK_END) == 0 ? ftell(file) : -1;
    bool sealed = start >= 0 && fread(stored.text, SEAL_BYTES, 1, file) == 1 &&
                  strncmp(stored.text, LABEL, strlen(LABEL)) == 0;
    bool holds = !sealed || strcmp(stored.text, compute_seal(file, (size_t)start).text) == 0;
    fclose(file);
    return holds;
}
