// A reader is one file in traces/readers/ that ends with REGISTER(readers, its_description).
// It hands records to the writer as they come, of any warps in any order.
#pragma once

#include "base/registry.h"
#include "traces/import/importer.h"

typedef struct {
    const char *name;    // for --input-format
    const char *summary; // one line
    bool is_binary;      // else a byte-order mark is passed over
    bool is_loose;       // has no marks of its own, and so is tried after those that do
    // Whether a file that starts with the bytes `in->next` to `in->end` is of this format.
    bool (*recognises)(const source *in);
    bool (*read)(importer *im, source *in);
    // The same two for a folder with these names in it; NULL for a format of single files.
    bool (*recognises_folder)(const text_list *names);
    bool (*read_folder)(importer *im, const char *folder, const text_list *names);
} reader;
