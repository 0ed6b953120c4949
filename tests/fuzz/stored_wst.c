// Replaces each trace named by a .wst file that is compressed as little as zstd allows.
#include "traces/input.h"

#include <stdio.h>
#include <zstd.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        ws_error error = {"cannot rename"};
        char *path = text_format("%s.wst", argv[i]);
        trace *t = input_import(argv[i], NULL, path, ZSTD_minCLevel(), &error);
        bool ok = t && rename(path, argv[i]) == 0;
        trace_close(t);
        free(path);
        if (!ok) {
            fprintf(stderr, "%s: %s\n", argv[i], error.message);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
