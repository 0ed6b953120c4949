// The output of NVBit's mem_trace tool, with the program's own in between. Lines are fields with
// " - " between them, which are known by their labels, as forks add their own.
//     MEMTRACE: CTX 0x.. - LAUNCH - Kernel pc 0x.. - Kernel name NAME - grid launch id 1 - ...
//     MEMTRACE: CTX 0x.. - grid_launch_id 1 - CTA 1,0,0 - warp 3 - LDG.E - 32 addresses
// Up to NVBit 1.4 they start with "Kernel NAME - grid size" and "CTA", and have no ids.
#include "traces/import/holding.h"
#include "traces/import/reader.h"
#include "traces/import/unmasked.h"

#include <inttypes.h>

enum { CONTEXT_BITS = 12, ID_BITS = 50, WARP_SLOTS = 64, ADDRESS_CHARACTERS = 18 };

#define PREFIX "MEMTRACE: CTX "

typedef struct {
    uint64_t id, line_number;
    ws_launch info;
    char *kernel;
} announcement;

typedef struct {
    holding held;
    VECTOR(uint64_t) contexts;
    VECTOR(announcement) announced;
    bool ids_agree; // NVBit 1.5 announces launch n as n + 1
    bool has_pcs;
} mem_trace;

typedef struct {
    uint64_t id, xyz[3], warp, sm, pc, bytes;
    bool has_block, has_warp;
    char opcode[WORD_BYTES];
} access_fields;

static bool is_old_launch(const char *line) {
    return starts_with(line, "Kernel ") && strstr(line, " - grid size ");
}

static bool is_old_access(const char *line) {
    return starts_with(line, "CTA ") && is_digit(line[4]);
}

static bool recognises(const source *in) {
    return strstr(in->next, PREFIX) ||
           (strstr(in->next, " - grid size ") && strstr(in->next, " - nregs ")) ||
           (strstr(in->next, "CTA ") && strstr(in->next, " - warp ")) ||
           strstr(in->next, "NVidia Binary Instrumentation Tool");
}

static bool context_number(mem_trace *m, uint64_t handle, uint32_t *number) {
    for (*number = 0; *number < m->contexts.count; ++*number)
        if (m->contexts.items[*number] == handle)
            return true;
    VECTOR_PUSH(m->contexts, handle);
    return *number < 1 << CONTEXT_BITS ||
           SOURCE_FAIL(m->held.in, "the trace has more than the limit of %d contexts",
                       1 << CONTEXT_BITS);
}

static held_launch *launch_of(mem_trace *m, uint64_t id, uint32_t context) {
    if (id >> ID_BITS) {
        source_set_error(m->held.in, "launch id %" PRIu64 " is impossible", id);
        return NULL;
    }
    held_launch *launch = holding_launch(&m->held, id << CONTEXT_BITS | context);
    if (launch)
        launch->info.context = context;
    return launch;
}

// Kernel names hold anything, so labels are found from the right. Returns what follows the label.
static const char *after_last(const char *line, const char *label) {
    const char *last = NULL;
    for (const char *at = line; (at = strstr(at, label));)
        last = at += strlen(label);
    return last;
}

static uint64_t labelled_number(const char *line, const char *label, uint64_t most) {
    const char *at = after_last(line, label);
    uint64_t number;
    return at && scan_signed(&at, &number) && number <= most ? number : 0;
}

static bool read_launch(mem_trace *m, const char *line, uint32_t context) {
    static const char id_label[] = " - grid launch id ", grid_label[] = " - grid size ";
    announcement a = {.line_number = m->held.in->line_number, .info.context = context};
    const char *grid = after_last(line, grid_label), *block = after_last(line, " - block size ");
    const char *id = after_last(line, id_label), *name = strstr(line, "Kernel name ");
    const char *name_end = id ? id - strlen(id_label) : grid ? grid - strlen(grid_label) : line;
    name = name ? name + strlen("Kernel name ") : line + MIN(strlen(line), strlen("Kernel "));
    a.id = m->announced.count + 1;
    ws_error error;
    if (!grid || !block || !scan_dimensions(&grid, a.info.grid) ||
        !scan_dimensions(&block, a.info.block) || (id && !scan_decimal(&id, &a.id)) ||
        name > name_end || (m->held.in->unterminated && !strstr(block, " - cuda stream id ")))
        return SOURCE_FAIL(m->held.in, "expected a kernel's name, grid size and block size");
    if (!launch_check(&a.info, &error))
        return SOURCE_FAIL(m->held.in, "%s", error.message);
    a.info.registers = (uint32_t)labelled_number(block, " - nregs ", MAX_REGISTERS);
    a.info.smem_bytes = (uint32_t)labelled_number(block, " - shmem ", MAX_SMEM_BYTES);
    a.info.stream = labelled_number(block, " - cuda stream id ", UINT64_MAX);
    a.kernel = text_format("%.*s", (int)(name_end - name), name);
    m->ids_agree |= a.id == 0 || !id;
    VECTOR_PUSH(m->announced, a);
    return true;
}

static bool scan_labelled(mem_trace *m, const char *at, access_fields *f) {
    if (scan_literal(&at, "grid_launch_id "))
        return scan_decimal(&at, &f->id);
    if (scan_literal(&at, "CTA "))
        return f->has_block = scan_triple(&at, f->xyz);
    if (scan_literal(&at, "warp "))
        return f->has_warp = scan_decimal(&at, &f->warp);
    if (scan_literal(&at, "SM_id ") || scan_literal(&at, "sm_id ") || scan_literal(&at, "SM "))
        return scan_decimal(&at, &f->sm) && f->sm < WS_MAX_SMS;
    if (scan_literal(&at, "pc ") || scan_literal(&at, "PC "))
        return m->has_pcs = scan_number(&at, &f->pc);
    if (scan_literal(&at, "Size "))
        return scan_decimal(&at, &f->bytes) && f->bytes <= WS_MAX_WIDTH;
    char word[WORD_BYTES];
    if (!f->opcode[0] && scan_word(&at, word) && starts_with(at, " - "))
        memcpy(f->opcode, word, sizeof word);
    return true;
}

// A fork writes each lane as "Thread<i>,<data>,<address>".
static bool scan_lanes(const char *at, bool may_be_cut, ws_record *full) {
    const char *triples = has_hex_prefix(at) ? NULL : strstr(at, "Thread0,"), *start = at;
    if (triples)
        at = triples;
    for (uint32_t lane = 0; lane < WS_LANES; lane++) {
        uint64_t number;
        if (triples &&
            !(scan_literal(&at, "Thread") && scan_decimal(&at, &number) && number == lane &&
              scan_literal(&at, ",") && scan_hex(&at, &number) && scan_literal(&at, ",")))
            return false;
        start = skip_blanks(at);
        if (!has_hex_prefix(start) || !scan_hex(&at, &full->address[lane]) || !ends_field(at))
            return false;
    }
    return !may_be_cut || *at || at - start == ADDRESS_CHARACTERS;
}

static bool hold_access(mem_trace *m, const access_fields *f, uint32_t context, ws_record *full) {
    if ((f->xyz[0] | f->xyz[1] | f->xyz[2]) > INT32_MAX || f->warp >= WARP_SLOTS)
        return SOURCE_FAIL(m->held.in, "expected a block below 2^31 and a warp below %d",
                           WARP_SLOTS);
    if (m->announced.count && f->id == m->announced.items[m->announced.count - 1].id)
        m->ids_agree = true;
    held_launch *launch = launch_of(m, f->id, context);
    ws_site site = {.pc = f->pc, .opcode = f->opcode};
    if (!launch || !guess_access(m->held.im, &site, full, false))
        return launch;
    if (f->bytes && !(site.hints & WS_HINT_MATRIX))
        site.width = (uint32_t)f->bytes;
    full->site = importer_shape(m->held.im, &site);
    held_place place = {.block = {(uint32_t)f->xyz[0], (uint32_t)f->xyz[1], (uint32_t)f->xyz[2]},
                        .warp = (uint32_t)f->warp,
                        .sm = (uint32_t)f->sm};
    return holding_add(&m->held, launch, place, full);
}

static bool read_access(mem_trace *m, const char *at, uint32_t context) {
    access_fields f = {.id = m->announced.count, .sm = WS_UNKNOWN_SM};
    for (const char *end; !has_hex_prefix(at) && (end = strstr(at, " - ")); at = end + 3)
        if (!scan_labelled(m, at, &f))
            return SOURCE_FAIL(m->held.in, "the field '%.*s' is impossible", (int)MIN(end - at, 60),
                               at);
    ws_record full = {0};
    if (!f.has_block || !f.has_warp || !f.opcode[0] ||
        !scan_lanes(at, m->held.in->unterminated, &full))
        return SOURCE_FAIL(m->held.in, "expected a CTA, a warp, an opcode and 32 addresses");
    return hold_access(m, &f, context, &full);
}

static bool read_line(mem_trace *m, const char *line) {
    source *in = m->held.in;
    const char *at = strstr(line, PREFIX); // the program's output may lack a line end
    uint64_t handle;
    uint32_t context;
    if (!at && is_old_launch(line))
        return read_launch(m, line, 0);
    if (!at && is_old_access(line) && (in->unterminated || strstr(line, " - warp ")))
        return read_access(m, line, 0);
    if (!at)
        return !in->unterminated || !(starts_with(PREFIX, line) || starts_with("CTA ", line)) ||
               SOURCE_FAIL(in, "expected a whole line");
    at += strlen(PREFIX);
    // In verbose mode the tool prints other lines that start alike.
    if (!scan_hex(&at, &handle) || !scan_literal(&at, "- "))
        return !in->unterminated || SOURCE_FAIL(in, "expected a whole line");
    if (!context_number(m, handle, &context))
        return false;
    if (starts_with(at, "LAUNCH"))
        return read_launch(m, at, context);
    bool is_access = starts_with(at, "grid_launch_id") || strstr(at, "CTA ");
    return (!is_access && !in->unterminated) || read_access(m, at, context);
}

static bool apply_announcement(mem_trace *m, announcement *a) {
    m->held.in->line_number = a->line_number;
    m->held.in->unterminated = false;
    held_launch *launch = launch_of(m, a->id - !m->ids_agree, a->info.context);
    if (!launch)
        return false;
    if (launch->kernel)
        return SOURCE_FAIL(m->held.in,
                           "launch %" PRIu64 " starts for the second time: the file "
                           "holds more than one run",
                           a->id);
    launch->info = a->info;
    launch->line_number = a->line_number;
    launch->kernel = a->kernel;
    a->kernel = NULL;
    return true;
}

static void add_notes(mem_trace *m) {
    importer *im = m->held.im;
    uint64_t unannounced = 0, empty = 0;
    for (size_t i = 0; i < m->held.launches.count; i++) {
        held_launch *launch = m->held.launches.items[i];
        launch->info.flags = m->has_pcs ? 0 : WS_LAUNCH_NO_PCS;
        unannounced += !launch->kernel;
        empty += !launch->records;
    }
    if (!m->has_pcs)
        importer_note(im, WS_WHOLE_TRACE,
                      "mem_trace output has no PCs: opcodes stand in for them.");
    importer_note(
        im, WS_WHOLE_TRACE,
        "mem_trace output has no lane masks, barriers or copies. The masks are a guess: a "
        "lane with address 0 is taken as inactive, but for lane 0 in shared memory.");
    importer_count(im, "Launches without a LAUNCH line, whose grid and block are guessed",
                   unannounced);
    importer_count(im, "Launches that are empty", empty);
}

static bool read_file(importer *im, source *in) {
    mem_trace m = {.held = holding_begin(im, in)};
    m.held.warps_are_labels = true;
    for (const char *line; (line = source_filled_line(in)) && read_line(&m, line);)
        continue;
    for (size_t i = 0; i < m.announced.count; i++) {
        if (!in->failed)
            apply_announcement(&m, &m.announced.items[i]);
        free(m.announced.items[i].kernel);
    }
    add_notes(&m);
    free(m.announced.items);
    free(m.contexts.items);
    return holding_end(&m.held);
}

static const reader nvbit_mem_trace = {
    .name = "mem_trace",
    .summary = "NVBit's mem_trace tool: old, new, and forks that label their fields",
    .recognises = recognises,
    .read = read_file,
};
REGISTER(readers, nvbit_mem_trace);
