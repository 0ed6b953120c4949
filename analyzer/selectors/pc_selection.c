#include "analyzer/selectors/pc_selection.h"

#include "base/choice.h"
#include "base/demangle.h"
#include "base/number.h"

#include <ctype.h>
#include <inttypes.h>

DECLARE_REGISTRY(pc_selectors);

enum { NOTED_KERNELS = 8, NOTED_NAME_WIDTH = 40 };

static bool kernel_is_called(const trace_kernel *kernel, const char *name) {
    char *full = demangle(kernel->name), *brief = short_name(kernel->name, SIZE_MAX);
    bool same = !strcmp(name, kernel->name) || !strcmp(name, full) || !strcmp(name, brief);
    free(full);
    free(brief);
    return same;
}

// An item is PC or KERNEL@PC.
static bool mark_item(const trace *t, char *item, pc_marks marks, ws_error *error) {
    char *at = strrchr(item, '@');
    if (at)
        *at = 0;
    const char *number = at ? at + 1 : item;
    uint64_t pc = 0;
    if (strncasecmp(number, "0x", 2) != 0)
        return FAIL(error, "'%s' is not a PC, which is written as in 0x1a0", number);
    if (!parse_count(number, 0, UINT64_MAX, &pc, error))
        return false;
    bool named = !at;
    for (size_t k = 0; k < t->kernels.count; k++) {
        const trace_kernel *kernel = &t->kernels.items[k];
        if (at && !kernel_is_called(kernel, item))
            continue;
        named = true;
        for (size_t i = 0; i < kernel->sites.count; i++)
            marks[k][i] |=
                kernel->sites.items[i].pc == pc && is_global_load(&kernel->sites.items[i]);
    }
    return named || FAIL(error, "%s has no kernel called '%s'", t->name, item);
}

static bool mark_list(const trace *t, const char *text, pc_marks marks, ws_error *error) {
    char *copy = text_copy(text), *rest = copy;
    bool ok = true;
    while (ok && rest)
        ok = mark_item(t, strsep(&rest, "+"), marks, error);
    free(copy);
    return ok;
}

static bool mark_by_selector(pc_survey *survey, const char *text, pc_marks marks, ws_error *error) {
    char *name = text_copy(text), *argument = name;
    strsep(&argument, ":");
    choice c;
    bool ok = choice_parse(MODULE_LIST("PC selector", pc_selectors), name, &c, error);
    const pc_selector *selector = c.module;
    if (ok && !argument != !selector->argument)
        ok = FAIL(error, "write it as %s%s%s", selector->description.name, argument ? "" : ":",
                  argument ? "" : selector->argument);
    ok = ok && selector->select(survey, argument, marks, error);
    choice_free(&c);
    free(name);
    return ok;
}

pc_marks pcs_select(pc_survey *survey, const char *text, ws_error *error) {
    const trace *t = survey->trace;
    pc_marks marks = NEW(bool *, t->kernels.count);
    for (size_t k = 0; k < t->kernels.count; k++)
        marks[k] = NEW(bool, t->kernels.items[k].sites.count);
    bool is_list = isdigit((unsigned char)text[0]) || strchr(text, '@');
    if (is_list ? mark_list(t, text, marks, error) : mark_by_selector(survey, text, marks, error))
        return marks;
    error_prefix(error, "pcs=%s", text);
    pcs_free(t, marks);
    return NULL;
}

void pcs_free(const trace *t, pc_marks marks) {
    for (size_t k = 0; marks && k < t->kernels.count; k++)
        free(marks[k]);
    free(marks);
}

static int ascending(const void *a, const void *b) {
    return ORDER_OF(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void print_kernel(FILE *out, const trace_kernel *kernel, const bool *marks, bool for_sides) {
    VECTOR(uint64_t) pcs = {0};
    size_t loads = 0;
    for (size_t i = 0; i < kernel->sites.count; i++) {
        loads += is_global_load(&kernel->sites.items[i]);
        if (marks[i])
            VECTOR_PUSH(pcs, kernel->sites.items[i].pc);
    }
    VECTOR_SORT(pcs, ascending);
    char *name = short_name(kernel->name, NOTED_NAME_WIDTH);
    fprintf(out, "%s:", name);
    for (size_t i = 0; i < pcs.count; i++)
        fprintf(out, " 0x%" PRIx64, pcs.items[i]);
    if (!pcs.count)
        fputs(for_sides ? " none, so the shared side is left empty" : " none", out);
    else if (for_sides && pcs.count == loads)
        fputs(" (all its loads, so the not-shared side is left empty but for stores)", out);
    free(name);
    free(pcs.items);
}

void pcs_note(const trace *t, const bool *selected, pc_marks marks, const char *subject,
              bool for_sides, results *r) {
    bool *seen = NEW(bool, t->kernels.count);
    char *text = NULL;
    size_t bytes = 0, kernels = 0;
    FILE *out = open_memstream(&text, &bytes);
    for (size_t launch = 0; out && launch < t->launches.count; launch++) {
        uint32_t k = t->launches.items[launch].info.kernel;
        if (!selected[launch] || seen[k])
            continue;
        seen[k] = true;
        if (kernels++ >= NOTED_KERNELS)
            continue;
        fputs(kernels > 1 ? "; " : "", out);
        print_kernel(out, &t->kernels.items[k], marks[k], for_sides);
    }
    if (out && kernels > NOTED_KERNELS)
        fprintf(out, "; and those of %zu more kernels, which --kernel shows",
                kernels - NOTED_KERNELS);
    if (out && fclose(out) == 0 && kernels)
        results_note(r, "%s in %s.", subject, text);
    free(text);
    free(seen);
}

void pcs_list_selectors(results *r) {
    static const column columns[] = {
        {"selector", NULL, "", "For a policy's pcs= parameter", COLUMN_TEXT, 0},
        {"summary", NULL, "", "The loads that it selects", COLUMN_TEXT, COLUMN_PROSE},
    };
    table *t = results_add_table(r, "selectors", "PC selectors");
    table_add_columns(t, columns, COUNT_OF(columns));
    table_put_text(t, "0x100+kernel@0x1a0");
    table_put_text(t, "These PCs, in every kernel or in the one named");
    for (size_t i = 0; i < REGISTRY_COUNT(pc_selectors); i++) {
        const pc_selector *s = REGISTRY_ITEM(pc_selectors, i);
        table_put_format(t, "%s%s%s", s->description.name, s->argument ? ":" : "",
                         s->argument ? s->argument : "");
        table_put_text(t, s->description.summary);
    }
}
