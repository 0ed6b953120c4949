#include "tracer/cuda/collect/kernel.h"

#include "base/hash.h"
#include "tracer/cuda/collect/source.h"
#include "tracer/cuda/cubin.h"
#include "tracer/cuda/ring.h"
#include "traces/opcode.h"

// A site's PC is an offset within its kernel. A function that was linked in apart gets a range of
// its own above that, so that its PCs too are the same on every run.
enum { CALLEE_PC_SHIFT = 24 };

// Further bits of `noted`, after the gaps.
enum { NOTED_UNLISTED = GAP_KINDS, NOTED_UNDECODED_COPY };

typedef struct {
    uint64_t pc, shape;
} site_key;

#define site_key_hash(key) hash_number((key).pc + ((key).shape << 32))
#define site_key_equal(a, b) ((a).pc == (b).pc && (a).shape == (b).shape)
HASH_MAP(sites, site_key, uint32_t, site_key_hash, site_key_equal) // NOLINT

struct captured_kernel {
    kernel_settings settings;
    captured_module *module;
    device_function function;
    uint32_t number;
    listing *code;
    text_list parameter_names;
    _Atomic uint32_t noted;
    pthread_mutex_t sites_lock;
    khash_t(sites) * sites;
};

void module_free(captured_module *module) {
    listing_free(module->whole);
    for (size_t i = 0; i < module->callees.count; i++)
        free(module->callees.items[i].name);
    free(module->callees.items);
    free(module->cubin);
    free(module);
}

static text_list read_parameter_names(const captured_kernel *kernel) {
    const listed_function *listed = listing_function(kernel->code, kernel->function.name);
    char *text = listed && listed->start.file ? source_text(listed->start.file) : NULL;
    text_list names = {0};
    if (text)
        names = source_parameter_names(text, listed->start.line, kernel->function.name);
    free(text);
    return names;
}

captured_kernel *kernel_new(const kernel_settings *settings, captured_module *module,
                            device_function function) {
    captured_kernel *kernel = NEW(captured_kernel, 1);
    *kernel = (captured_kernel){.settings = *settings,
                                .module = module,
                                .function = function,
                                .number = ws_write_kernel(settings->trace->writer, function.name),
                                .code = module->whole,
                                .noted = (uint32_t)settings->sees_tensor_copies << GAP_TENSOR_LOAD,
                                .sites_lock = PTHREAD_MUTEX_INITIALIZER,
                                .sites = kh_init(sites)};
    if (!kernel->code)
        kernel->code =
            listing_start(settings->nvdisasm, module->cubin, module->cubin_bytes, function.name);
    if (listing_covers_cubin(module->cubin_bytes))
        module->whole = kernel->code;
    // Libraries have no line tables, so their launches go ahead while they are disassembled.
    if (settings->with_source && cubin_has_lines(module->cubin, module->cubin_bytes))
        kernel->parameter_names = read_parameter_names(kernel);
    return kernel;
}

void kernel_free(captured_kernel *kernel) {
    if (kernel->code != kernel->module->whole)
        listing_free(kernel->code);
    text_list_free(&kernel->parameter_names);
    kh_destroy(sites, kernel->sites);
    free(kernel->function.name);
    free(kernel);
}

const char *kernel_name(const captured_kernel *kernel) {
    return kernel->function.name;
}

ws_launch kernel_launch(const captured_kernel *kernel) {
    const function_message *info = &kernel->function.info;
    return (ws_launch){.kernel = kernel->number,
                       .registers = info->registers,
                       .smem_bytes = info->static_smem_bytes,
                       .sm_version = info->sm_version};
}

// Where macros or parameter packs make the counts differ, the names would be the wrong ones.
const char *kernel_parameter_name(const captured_kernel *kernel, uint32_t parameter) {
    const text_list *names = &kernel->parameter_names;
    return names->count == kernel->function.info.parameters && parameter < names->count
               ? names->items[parameter]
               : NULL;
}

static void note_once(captured_kernel *kernel, uint64_t bit, const char *note) {
    if (!(atomic_fetch_or(&kernel->noted, 1U << bit) >> bit & 1))
        ws_write_note(kernel->settings.trace->writer, kernel->number, note);
}

static void note_unlisted(captured_kernel *kernel) {
    char *note = text_format("Opcodes, cache hints and source lines are missing, and any texture "
                             "or tensor accesses may be too: %s.",
                             listing_problem(kernel->code));
    note_once(kernel, NOTED_UNLISTED, note);
    free(note);
}

static const listed_function *look_up_and_note(captured_kernel *kernel, const char *name) {
    const listed_function *listed = listing_function(kernel->code, name);
    if (!listed)
        note_unlisted(kernel);
    FOR_EACH_BIT (gap, listed ? listed->gaps : 0)
        note_once(kernel, gap, gap_note((gap_kind)gap));
    return listed;
}

void kernel_note_gaps(captured_kernel *kernel) {
    look_up_and_note(kernel, kernel->function.name);
}

void kernel_note_undecoded_copy(captured_kernel *kernel) {
    note_once(kernel, NOTED_UNDECODED_COPY,
              "Tensor loads (TMA) other than plain tiles, such as im2col, were not captured.");
}

// Turns the site's absolute PC into a relative one, and returns the instruction there.
static const listed_instruction *locate(captured_kernel *kernel, ws_site *site) {
    for (size_t i = 0; i <= kernel->module->callees.count; i++) {
        const device_function *f = i ? &kernel->module->callees.items[i - 1] : &kernel->function;
        uint64_t offset = site->pc - f->info.pc;
        if (offset >= f->info.bytes)
            continue;
        site->pc = (i << CALLEE_PC_SHIFT) + offset;
        const listed_function *listed = look_up_and_note(kernel, f->name);
        return listed ? function_instruction(listed, offset) : NULL;
    }
    return NULL;
}

static ws_site describe_site(captured_kernel *kernel, uint64_t pc, uint32_t shape) {
    ws_site site = shape_site(shape), decoded = {0};
    site.pc = pc;
    const listed_instruction *instruction = locate(kernel, &site);
    if (!instruction) {
        note_unlisted(kernel);
        return site;
    }
    site.opcode = instruction->opcode;
    site.file = instruction->place.file;
    site.line = instruction->place.line;
    opcode_describe(site.opcode, &decoded);
    bool is_smem_half = site.hints & WS_HINT_ASYNC && site.space == WS_SMEM;
    if (!is_smem_half) {
        site.kind = decoded.kind;
        site.hints |= decoded.hints;
    }
    if (site.file && kernel->settings.with_source)
        recording_add_source(kernel->settings.trace, site.file);
    return site;
}

uint32_t kernel_site(captured_kernel *kernel, uint64_t pc, uint32_t shape) {
    pthread_mutex_lock(&kernel->sites_lock);
    int is_new;
    khint_t slot = kh_put(sites, kernel->sites, ((site_key){pc, shape}), &is_new);
    if (is_new) {
        ws_site site = describe_site(kernel, pc, shape);
        kh_value(kernel->sites, slot) =
            ws_write_site(kernel->settings.trace->writer, kernel->number, &site);
    }
    uint32_t number = kh_value(kernel->sites, slot);
    pthread_mutex_unlock(&kernel->sites_lock);
    return number;
}
