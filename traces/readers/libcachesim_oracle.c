// libCacheSim's oracleGeneral format: packed records and no header.
#include "traces/import/reader.h"
#include "traces/import/scalar.h"

#include <inttypes.h>

typedef struct __attribute__((packed)) {
    uint32_t time;
    uint64_t id;
    uint32_t bytes;
    int64_t next_use; // the position of the object's next request
} request;

static bool is_plausible(const request *r, int64_t position) {
    return r->next_use == -1 || r->next_use == INT64_MAX ||
           (r->next_use > position && r->next_use < INT64_C(1) << 44);
}

static bool recognises(const source *in) {
    const request *requests = (const request *)in->next;
    int64_t count = (in->end - in->next) / (int64_t)sizeof(request);
    for (int64_t i = 0; i < count; i++)
        if (!is_plausible(&requests[i], i))
            return false;
    return count;
}

static bool read_file(importer *im, source *in) {
    scalar_trace s = scalar_begin(im, in, WS_LAUNCH_NO_PCS);
    uint64_t count = 0, empty = 0;
    for (const request *r; (r = (const request *)source_take(in, sizeof *r)); count++) {
        empty += !r->bytes;
        if (r->bytes)
            scalar_object(&s, r->id);
    }
    if (in->next != in->end)
        source_set_error(in, "the file is cut within the 24-byte record at byte %" PRIu64,
                         count * sizeof(request));
    importer_count(im, "Requests of size 0 left out, as libCacheSim does", empty);
    return scalar_end(&s);
}

static const reader libcachesim_oracle = {
    .name = "oracleGeneral",
    .summary = "libCacheSim's binary oracleGeneral",
    .is_binary = true,
    .is_loose = true,
    .recognises = recognises,
    .read = read_file,
};
REGISTER(readers, libcachesim_oracle);
