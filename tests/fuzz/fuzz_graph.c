// The graph files that generators take: DIMACS, METIS and Matrix Market.
#include "tests/fuzz/harness.h"
#include "traces/graphs/graph.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    edge_list list = {0};
    ws_error error = {0};
    bool ok = edge_list_read(fuzz_file(data, bytes), &list, &error);
    if (!ok && !error.message[0])
        abort();
    for (size_t i = 0; ok && i < list.edges.count; i++)
        if (list.edges.items[i].from >= list.rows || list.edges.items[i].to >= list.columns)
            abort();
    free(list.edges.items);
    return 0;
}
