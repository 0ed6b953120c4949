// PPT-GPU: memory_traces/kernel_<k>_block_<b>.mem holds "=====" and "OPCODE addresses" lines, and
// app_config.py describes the kernels. Records name no warp, so a block's all go to its first.
#include "traces/import/reader.h"
#include "traces/import/unmasked.h"

enum { MAX_KERNELS = 1 << 21 };

#define TRACE_FOLDER "memory_traces"

typedef struct {
    char *name; // NULL if the configuration lacks this kernel
    uint64_t registers, smem_bytes, blocks, threads, stream;
} kernel_description;

typedef struct {
    importer *im;
    VECTOR(kernel_description) kernels; // by number
    uint64_t described;                 // kernels that have no launch yet
    import_launch launch;
    bool has_device_addresses;
} ppt_trace;

static bool scan_block_name(const char *name, uint64_t *kernel, uint64_t *block) {
    return scan_literal(&name, "kernel_") && scan_decimal(&name, kernel) &&
           scan_literal(&name, "_block_") && scan_decimal(&name, block) &&
           starts_with(name, ".mem");
}

static void read_entry(kernel_description *k, const char *at) {
    const struct {
        const char *key;
        uint64_t *value;
    } numbers[] = {{"\"num_registers\"", &k->registers},
                   {"\"shared_mem_bytes\"", &k->smem_bytes},
                   {"\"grid_size\"", &k->blocks},
                   {"\"block_size\"", &k->threads},
                   {"\"cuda_stream_id\"", &k->stream}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (scan_label(&at, numbers[i].key, ":"))
            scan_decimal(&at, numbers[i].value);
    if (scan_label(&at, "\"kernel_name\"", ":") && scan_literal(&at, "\"")) {
        free(k->name);
        k->name = text_format("%.*s", (int)strcspn(at, "\""), at);
    }
}

static bool parse_configuration(ppt_trace *p, source *in) {
    uint64_t number = 0;
    source_start_text(in);
    for (const char *at; (at = source_filled_line(in));) {
        if (scan_literal(&at, "kernel_") && scan_decimal(&at, &number)) {
            if (number >= MAX_KERNELS)
                return SOURCE_FAIL(in, "a kernel's number is past the limit of %d", MAX_KERNELS);
            VECTOR_COVER(p->kernels, number + 1);
            p->described++;
        } else if (p->kernels.count) {
            read_entry(&p->kernels.items[number], at);
        }
    }
    return !in->failed;
}

// It lies in the folder above the traces, or beside them.
static bool read_configuration(ppt_trace *p, const char *folder) {
    static const char *const names[] = {"app_config.py", "app_config.txt", "../app_config.py",
                                        "../app_config.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        uint64_t bytes;
        char *stem = path_join(folder, names[i]), *path = volume_find(p->im->files, stem, &bytes);
        free(stem);
        if (!path)
            continue;
        source *in = volume_open(p->im->files, path, p->im->error);
        bool ok = in && parse_configuration(p, in);
        source_close(in);
        free(path);
        return ok;
    }
    return true;
}

static bool begin_launch(ppt_trace *p, uint64_t kernel, uint64_t last_block, source *in) {
    kernel_description k = {.blocks = last_block + 1, .threads = WS_LANES};
    if (kernel < p->kernels.count && p->kernels.items[kernel].name) {
        k = p->kernels.items[kernel];
        p->described--;
    } else {
        importer_count(p->im, "Launches not in app_config.py, whose grid and block are guessed", 1);
    }
    if ((k.blocks | k.threads) > UINT32_MAX)
        return SOURCE_FAIL(in, "its grid or its block is past the limit of 2^32");
    p->launch.info = (ws_launch){
        .kernel = importer_kernel(p->im, k.name ? k.name : "unnamed"),
        .stream = k.stream,
        .grid = {(uint32_t)k.blocks, 1, 1},
        .block = {(uint32_t)k.threads, 1, 1},
        .registers = k.registers <= MAX_REGISTERS ? (uint32_t)k.registers : 0,
        .smem_bytes = k.smem_bytes <= MAX_SMEM_BYTES ? (uint32_t)k.smem_bytes : 0,
        .flags = WS_LAUNCH_NO_PCS,
    };
    importer_note(p->im, WS_WHOLE_TRACE,
                  "PPT-GPU traces have no PCs, warps, lane masks or shared memory. Each block runs "
                  "as one warp, in the order of its file, with its addresses in the lowest lanes.");
    return import_launch_begin(p->im, &p->launch, in);
}

// The addresses of a second operand, which is in shared memory, are on the same line.
static bool scan_lanes(ppt_trace *p, const char *at, bool drop_offsets, source *in,
                       ws_record *full) {
    uint32_t lanes = 0;
    ptrdiff_t longest = 0;
    for (const char *start; *(start = skip_blanks(at));) {
        uint64_t address;
        if (!has_hex_prefix(start) || !scan_hex(&at, &address) || !ends_field(at))
            return SOURCE_FAIL(in, "expected addresses that start with 0x after the opcode");
        if (in->unterminated && !*at &&
            (at - start < longest ||
             (!longest && p->has_device_addresses && !is_device_address(address))))
            return SOURCE_FAIL(in, "the last address is not whole");
        longest = MAX(longest, at - start);
        p->has_device_addresses |= is_device_address(address);
        if (drop_offsets && !is_device_address(address))
            continue;
        if (lanes == WS_LANES)
            return SOURCE_FAIL(in, "expected at most %d addresses", WS_LANES);
        full->address[lanes++] = address;
    }
    return true;
}

static bool read_block(ppt_trace *p, uint64_t block, source *in) {
    ws_warp warp = {.sm = WS_UNKNOWN_SM};
    if (!import_launch_block(&p->launch, (uint64_t[]){block, 0, 0}, &warp.block, in))
        return false;
    source_start_text(in);
    for (const char *at; (at = source_filled_line(in));) {
        char opcode[WORD_BYTES];
        ws_site site = {.opcode = opcode};
        ws_record full = {0};
        if (starts_with(at, "=====") && !in->unterminated)
            continue;
        if (!scan_word(&at, opcode) || (in->unterminated && !*at))
            return SOURCE_FAIL(in, "expected ===== or an opcode and its addresses");
        if (!scan_lanes(p, at, starts_with(opcode, "LDGSTS"), in, &full) ||
            !importer_check_sites(p->im, in))
            return false;
        if (guess_access(p->im, &site, &full, p->has_device_addresses)) {
            full.site = importer_site(p->im, p->launch.info.kernel, &site);
            ws_stream_write(p->launch.stream, &warp, &full);
        }
    }
    return !in->failed;
}

static bool recognises(const source *in) {
    const char *at = skip_space(in->next);
    char line[WORD_BYTES];
    snprintf(line, sizeof line, "%s", skip_space(at + strspn(at, "=")));
    return strspn(at, "=") == 5 && strchr("\r\n", at[5]) && is_letter(*line) && strstr(line, " 0x");
}

static bool read_file(importer *im, source *in) {
    ppt_trace p = {.im = im};
    bool ok = begin_launch(&p, 0, 0, in) && read_block(&p, 0, in);
    return import_launch_end(im, &p.launch, ok);
}

typedef struct {
    uint64_t kernel, block;
    const char *name;
} block_file;

// The files of one kernel, in the order of their blocks.
static bool read_launch(ppt_trace *p, const char *folder, const block_file *files, size_t count) {
    bool ok = true;
    uint64_t blocks = 0;
    for (size_t i = 0; ok && i < count; i++) {
        if (i && files[i].block == files[i - 1].block)
            continue; // a compressed copy beside the plain file
        char *path = path_join(folder, files[i].name);
        source *in = volume_open(p->im->files, path, p->im->error);
        ok = in && (i || begin_launch(p, files->kernel, files[count - 1].block, in)) &&
             read_block(p, files[i].block, in);
        source_close(in);
        free(path);
        blocks++;
    }
    if (ok)
        importer_count(p->im, "Blocks of the grid that the trace lacks",
                       p->launch.info.grid[0] - blocks);
    return import_launch_end(p->im, &p->launch, ok);
}

static bool read_launches(ppt_trace *p, const char *folder) {
    text_list names = {0};
    VECTOR(block_file) files = {0};
    bool ok = volume_list(p->im->files, folder, &names, p->im->error);
    for (size_t i = 0; i < names.count; i++) {
        block_file file = {.name = names.items[i]};
        if (scan_block_name(file.name, &file.kernel, &file.block))
            VECTOR_PUSH(files, file);
    }
    for (size_t first = 0, end = 0; ok && first < files.count; first = end) {
        while (end < files.count && files.items[end].kernel == files.items[first].kernel)
            end++;
        ok = read_launch(p, folder, files.items + first, end - first);
    }
    free(files.items);
    text_list_free(&names);
    return ok;
}

static bool recognises_folder(const text_list *names) {
    uint64_t kernel, block;
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], TRACE_FOLDER) == 0 ||
            scan_block_name(names->items[i], &kernel, &block))
            return true;
    return false;
}

static bool read_folder(importer *im, const char *folder, const text_list *names) {
    (void)names;
    ppt_trace p = {.im = im};
    char *below = path_join(folder, TRACE_FOLDER);
    bool ok = read_configuration(&p, folder) &&
              read_launches(&p, volume_has_folder(im->files, below) ? below : folder);
    importer_count(im, "Kernels in app_config.py that have no trace files", p.described);
    for (size_t i = 0; i < p.kernels.count; i++)
        free(p.kernels.items[i].name);
    free(p.kernels.items);
    free(below);
    return ok;
}

static const reader ppt_gpu = {
    .name = "ppt-gpu",
    .summary = "PPT-GPU: a folder with memory_traces and app_config.py, or one .mem file",
    .recognises = recognises,
    .read = read_file,
    .recognises_folder = recognises_folder,
    .read_folder = read_folder,
};
REGISTER(readers, ppt_gpu);
