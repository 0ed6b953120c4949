#include "cli/dump_text.h"

#include "base/demangle.h"
#include "base/results.h"
#include "base/text.h"
#include "traces/site_names.h"

#include <inttypes.h>

enum { LINE_BYTES = 1024 };

// A record has up to 38 numbers, for which printf is too slow.
ALWAYS_INLINE char *put_number(char *to, uint64_t number, unsigned base, int least_digits) {
    char digits[20];
    int count = 0;
    do
        digits[count++] = "0123456789abcdef"[number % base];
    while ((number /= base) || count < least_digits);
    while (count)
        *to++ = digits[--count];
    return to;
}

static char *put_decimal(char *to, const char *before, uint64_t number) {
    return put_number(stpcpy(to, before), number, 10, 1);
}

static char *put_hex(char *to, const char *before, uint64_t number, int least_digits) {
    return put_number(stpcpy(stpcpy(to, before), "0x"), number, 16, least_digits);
}

static void put_csv_text(FILE *out, const char *text) {
    char *valid = text_as_utf8(text ? text : "");
    csv_write_text(valid, out);
    fputc(',', out);
    free(valid);
}

void printer_begin(record_printer *p) {
    if (p->as_csv)
        fputs("launch,kernel,context,blocks,threads,registers,smem_bytes,block,warp,sm,"
              "pc,opcode,file,line,kind,space,width,hints,gap,mask,stride,address\n",
              p->out);
}

void printer_begin_launch(record_printer *p, size_t launch) {
    const ws_launch *info = &p->trace->launches.items[launch].info;
    char *name = demangle(trace_kernel_of(p->trace, launch)->name);
    p->launch = launch;
    if (p->as_csv) {
        size_t bytes;
        FILE *text = open_memstream(&p->launch_text, &bytes);
        fprintf(text, "%zu,", launch + 1);
        put_csv_text(text, name);
        fprintf(text, "%u,%" PRIu64 ",%u,%u,%u,", info->context, launch_blocks(info),
                launch_block_threads(info), info->registers, info->smem_bytes);
        fclose(text);
    } else {
        text_print(p->out, "# launch %zu: %s, grid (%u,%u,%u), block (%u,%u,%u)\n", launch + 1,
                   name, info->grid[0], info->grid[1], info->grid[2], info->block[0],
                   info->block[1], info->block[2]);
    }
    free(name);
}

static void describe_site_as_csv(FILE *out, const ws_site *site, bool has_pc) {
    if (has_pc)
        fprintf(out, "0x%" PRIx64, site->pc);
    fputc(',', out);
    put_csv_text(out, site->opcode);
    put_csv_text(out, site->file);
    if (site->line)
        fprintf(out, "%u", site->line);
    fprintf(out, ",%s,%s,%u,%s,", kind_names[site->kind], space_names[site->space], site->width,
            describe_hints(site->hints).text);
}

static void describe_site(FILE *out, const ws_site *site, bool has_pc) {
    if (has_pc)
        fprintf(out, "  pc 0x%04" PRIx64, site->pc);
    if (site->opcode)
        text_print(out, "  %s", site->opcode);
    fprintf(out, "  %s", kind_names[site->kind]);
    if (site->kind != WS_BARRIER)
        fprintf(out, " %s %uB", space_names[site->space], site->width);
    if (site->hints)
        fprintf(out, " %s", describe_hints(site->hints).text);
}

static const char *site_text(record_printer *p, uint32_t number) {
    VECTOR_COVER(p->site_texts, number + 1);
    char **text = &p->site_texts.items[number];
    if (!*text) {
        size_t bytes;
        FILE *out = open_memstream(text, &bytes);
        (p->as_csv ? describe_site_as_csv : describe_site)(
            out, &trace_kernel_of(p->trace, p->launch)->sites.items[number],
            !(p->trace->launches.items[p->launch].info.flags & WS_LAUNCH_NO_PCS));
        fclose(out);
    }
    return *text;
}

// Whether there are several addresses, each `*stride` from the one before.
static bool find_stride(const uint64_t *addresses, uint32_t count, uint64_t *stride) {
    if (count < 2)
        return false;
    *stride = addresses[1] - addresses[0];
    for (uint32_t i = 2; i < count; i++)
        if (addresses[i] - addresses[i - 1] != *stride)
            return false;
    return true;
}

static char *put_stride(char *to, uint64_t stride) {
    return (int64_t)stride < 0 ? put_decimal(to, "-", -stride) : put_decimal(to, "", stride);
}

static char *put_lanes(const record_printer *p, char *to, const record *r) {
    uint64_t scratch[WS_LANES] = {0}, stride;
    const uint64_t *addresses = record_addresses(r, scratch);
    bool is_barrier = trace_kernel_of(p->trace, p->launch)->sites.items[r->site].kind == WS_BARRIER;
    uint32_t count = is_barrier ? 0 : lane_count(r->mask);
    bool strided = find_stride(addresses, count, &stride);
    to = put_hex(to, p->as_csv ? "," : "  mask ", r->mask, 8);
    if (p->as_csv)
        to = stpcpy(strided ? put_stride(stpcpy(to, ","), stride) : stpcpy(to, ","), ",");
    for (uint32_t i = 0; i < (strided ? 1 : count); i++)
        to = put_hex(to, i ? " " : p->as_csv ? "" : "  ", addresses[i], 1);
    return strided && !p->as_csv ? put_stride(stpcpy(to, " stride "), stride) : to;
}

void printer_write(record_printer *p, const ws_warp *warp, const record *r) {
    char line[LINE_BYTES], *to = line;
    bool has_sm = warp->sm != WS_UNKNOWN_SM;
    if (p->as_csv) {
        fputs_unlocked(p->launch_text, p->out);
        to = put_decimal(put_decimal(to, "", warp->block), ",", warp->warp);
        to = stpcpy(has_sm ? put_decimal(to, ",", warp->sm) : stpcpy(to, ","), ",");
    } else {
        to = put_decimal(put_decimal(to, "block ", warp->block), " warp ", warp->warp);
        to = has_sm ? put_decimal(to, " sm ", warp->sm) : to;
        to = r->timed ? put_decimal(to, " time ", record_time(r)) : to;
    }
    fwrite_unlocked(line, 1, (size_t)(to - line), p->out);
    fputs_unlocked(site_text(p, r->site), p->out);
    to = put_lanes(p, put_decimal(line, p->as_csv ? "" : "  gap ", r->gap), r);
    *to++ = '\n';
    fwrite_unlocked(line, 1, (size_t)(to - line), p->out);
}

void printer_end_launch(record_printer *p) {
    for (size_t i = 0; i < p->site_texts.count; i++)
        free(p->site_texts.items[i]);
    free(p->site_texts.items);
    free(p->launch_text);
    *p = (record_printer){.out = p->out, .as_csv = p->as_csv, .trace = p->trace};
}
