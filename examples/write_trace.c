// Writes a trace with libwarpsight: one launch in which 4 blocks of 2 warps copy an array.
//
//     cc write_trace.c $(pkg-config --cflags --libs warpsight) -o write_trace
//     ./write_trace copy.wst && warpsight analyze copy.wst --by array
#include <warpsight.h>

#include <stdio.h>

enum { BLOCKS = 4, WARPS = 2, WIDTH = 4, BYTES = BLOCKS * WARPS * WS_LANES * WIDTH };
enum { FROM = 0x100000, TO = 0x200000 };

static void write_access(ws_stream *stream, const ws_warp *warp, uint32_t site, uint64_t array) {
    ws_record record = {.site = site, .mask = UINT32_MAX};
    uint64_t first_thread = (warp->block * WARPS + warp->warp) * WS_LANES;
    for (uint64_t lane = 0; lane < WS_LANES; lane++)
        record.address[lane] = array + (first_thread + lane) * WIDTH;
    ws_stream_write(stream, warp, &record);
}

static bool write_copy(const char *path, ws_error *error) {
    ws_writer *writer = ws_writer_open(path, "write_trace", 0, error);
    if (!writer)
        return false;
    ws_write_event(writer, &(ws_event){WS_ALLOCATE, .address = FROM, BYTES, .name = "from"});
    ws_write_event(writer, &(ws_event){WS_ALLOCATE, .address = TO, BYTES, .name = "to"});

    uint32_t kernel = ws_write_kernel(writer, "copy");
    ws_site load = {.pc = 0x10, .kind = WS_LOAD, .space = WS_GLOBAL, .width = WIDTH};
    ws_site store = {.pc = 0x20, .kind = WS_STORE, .space = WS_GLOBAL, .width = WIDTH};
    uint32_t load_site = ws_write_site(writer, kernel, &load);
    uint32_t store_site = ws_write_site(writer, kernel, &store);

    ws_launch shape = {.kernel = kernel, .grid = {BLOCKS, 1, 1}, .block = {WARPS * WS_LANES, 1, 1}};
    ws_open_launch *launch = ws_launch_begin(writer, &shape);
    ws_stream *stream = ws_stream_open(launch);
    for (uint32_t i = 0; i < BLOCKS * WARPS; i++) {
        ws_warp warp = {.block = i / WARPS, .warp = i % WARPS, .sm = WS_UNKNOWN_SM};
        write_access(stream, &warp, load_site, FROM);
        write_access(stream, &warp, store_site, TO);
    }
    ws_stream_close(stream);
    bool ended = ws_launch_end(launch, error);
    return ws_writer_close(writer, error) && ended;
}

int main(int argc, char **argv) {
    ws_error error = {"usage: write_trace OUT.wst"};
    if (argc == 2 && write_copy(argv[1], &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 2;
}
