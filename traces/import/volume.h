// Where an input's files lie: on disk, or in a tar file, whose members get paths below its own.
#pragma once

#include "base/path.h"
#include "traces/import/source.h"

typedef struct {
    char *path;
    uint64_t offset, bytes;
} volume_member;

// All zeros is the disk.
typedef struct {
    FILE *spool;                   // the members of a tar file, back to back
    VECTOR(volume_member) members; // sorted by path
    progress *bar;                 // given to each source
    const char *output;            // which volume_open refuses; may be NULL
} volume;

// Whether a new source holds a tar file.
bool volume_recognises_tar(const source *in);
// Call volume_close whether or not this fails.
bool volume_open_tar(volume *v, source *in);
void volume_close(volume *v);

// Starts the progress bar afresh, for files of so many bytes in all.
void volume_expect(const volume *v, uint64_t bytes);

#define STANDARD_INPUT_NAME "standard input"
// On disk, "-" is standard input.
source *volume_open(const volume *v, const char *path, ws_error *error);
// Whether this is there, and is not a folder. `bytes` is 0 for a pipe.
bool volume_has_file(const volume *v, const char *path, uint64_t *bytes);
bool volume_has_folder(const volume *v, const char *path);
// The names in a folder, but for hidden ones, with numbers in their natural order.
bool volume_list(const volume *v, const char *folder, text_list *names, ws_error *error);
// `stem`, or else `stem` with the suffix of a compressor; NULL if there is no such file.
char *volume_find(const volume *v, const char *stem, uint64_t *bytes);
