#include "plots/report/page.h"

#include "plots/report/html.h"

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");        \
    extern const char name[] // NOLINT(bugprone-macro-parentheses)

EMBED(page_style, "plots/report/page.css");
EMBED(page_script, "plots/report/page.js");

enum { KERNELS_WITH_FIGURES = 6, OPEN_NOTES = 12, MOST_NOTES = 300 };

// Whether a section or a figure shows this table. Any other is listed as it is.
static bool is_presented(const table *t) {
    static const char *const names[] = {"findings",   "source",        "sms",         "time",
                                        "sectors",    "request_lines", "histogram",   "distances",
                                        "miss_curve", "miss_causes",   "reuse",       "address_map",
                                        "edges",      "graph_matrix",  "graph_blocks"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(t->name, names[i]) == 0)
            return true;
    return has_counters(t) && !has_column(t, "launch") && !has_column(t, "trace");
}

static const char *page_title(const results *r) {
    const char *name = basename(r->trace_name);
    return *name ? name : *r->trace_name ? r->trace_name : r->command;
}

static void write_head(page *p) {
    html(p,
         "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
         "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
         "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; "
         "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
         "<title>%s \u00b7 warpsight</title><link rel=icon href=data:,>\n<style>\n",
         page_title(p->view->results));
    fprintf(p->out, "%s</style>\n", page_style);
}

static void write_navigation(page *p) {
    view *v = p->view;
    html(p, "<nav><b>warpsight</b><a href=#top>Summary</a>");
    if (results_table(v->results, "findings"))
        html(p, "<a href=#findings>What to change</a>");
    html(p, "<div>");
    for (size_t row = 0; row < table_rows(v->kernels); row++)
        if (kernel_has_section(p, row))
            html_kernel(p, table_text(v->kernels, row, "kernel"));
    html(p, "</div><a href=#model>What was modelled</a></nav>\n");
}

static void write_title(page *p) {
    view *v = p->view;
    const char *gpu = results_get(v->results, "gpu");
    html(p, "<header id=top><h1>%s</h1><p class=aside>GPU memory report", page_title(v->results));
    if (table_rows(v->launches))
        html(p, " \u00b7 %s of %s", counted(v, table_rows(v->launches), "launch", "launches"),
             counted(v, table_rows(v->kernels), "kernel", "kernels"));
    if (gpu)
        html(p, " \u00b7 replayed on the <b>%s</b> model", gpu);
    if (v->results->notes.count)
        html(p, " \u00b7 <a href=#model>%s</a>",
             counted(v, v->results->notes.count, "note", "notes"));
    html(p, "</p></header>\n");
}

static void write_other_tables(page *p) {
    const results *r = p->view->results;
    size_t listed = 0;
    for (size_t i = 0; i < r->tables.count; i++) {
        const table *t = r->tables.items[i];
        if (t->flags & TABLE_TEXT_ONLY || table_rows(t) == 0 || is_presented(t))
            continue;
        if (listed++ == 0)
            html(p, "<section><h2>More tables</h2>");
        html(p, "<details%s><summary>%s <span class=path>%s</span></summary>",
             has_counters(p->view->kernels) ? "" : " open", t->title, t->name);
        html_table(p, t, "", NULL);
        html(p, "</details>\n");
    }
    if (listed)
        html(p, "</section>\n");
}

static void write_notes(page *p) {
    const results *r = p->view->results;
    size_t shown = MIN(r->notes.count, MOST_NOTES);
    html(p, "<ul class=notes>");
    for (size_t i = 0; i < shown; i++) {
        if (i == OPEN_NOTES)
            html(p, "</ul><details><summary>%s</summary><ul class=notes>",
                 counted(p->view, shown - i, "more note", "more notes"));
        html(p, "<li>%s\n", r->notes.items[i]);
    }
    html(p, "</ul>");
    if (shown > OPEN_NOTES)
        html(p, "<p class=aside>%s</p></details>",
             first_of(p->view, shown, r->notes.count, "notes"));
}

static void write_model(page *p) {
    const results *r = p->view->results;
    html(p,
         "<section id=model><h2>What was modelled, and what was not captured</h2>\n"
         "<p>These figures come from replaying recorded addresses through a model of the GPU's "
         "caches. Requests and sectors follow from the addresses alone. Hits and misses depend on "
         "the model. Estimated time is for comparing one row with another, and predicts no real "
         "run time. A <i>request</i> is one memory instruction of one warp, and a <i>sector</i> is "
         "the %.0f bytes that a cache moves at once.</p>\n",
         p->view->sector_bytes);
    write_notes(p);
    html(p, "<details><summary>All settings</summary><dl>");
    for (size_t i = 0; i < r->settings.count; i++)
        html(p, "<div><dt>%s<dd>%s</div>\n", r->settings.items[i].key, r->settings.items[i].value);
    html(p, "</dl></details><p class=aside>Made by warpsight %s", r->tool_version);
    if (*r->trace_name)
        html(p, " from %s, checksum %s", page_title(r),
             view_format(p->view, "%016" PRIx64, r->trace_checksum));
    html(p, ".</p></section>\n");
}

static void write_body(page *p) {
    write_navigation(p);
    html(p, "<main>");
    write_title(p);
    write_summary(p);
    for (size_t row = 0; row < table_rows(p->view->kernels); row++)
        if (kernel_has_section(p, row))
            write_kernel(p, row);
    if (table_rows(p->view->launches) == 0)
        write_launch_figures(p, "");
    write_other_tables(p);
    write_model(p);
    fprintf(p->out, "</main>\n<script>\n%s</script>\n</html>\n", page_script);
}

void page_choose_launches(const results *r, bool *chosen) {
    view *v = view_new(r);
    for (size_t row = 0; row < MIN(table_rows(v->kernels), KERNELS_WITH_FIGURES); row++)
        chosen[view_busiest_launch(v, v->launches, table_text(v->kernels, row, "kernel")) - 1] =
            true;
    view_free(v);
}

bool page_write(const results *r, FILE *out, ws_error *error) {
    view *v = view_new(r);
    page p = {out, v, {.view = v}, view_table(v, "findings")};
    gallery_add_run(&p.gallery);
    gallery_add_kernels(&p.gallery, KERNELS_WITH_FIGURES);
    bool ok = gallery_render(&p.gallery, IMAGE_SVG, error);
    if (ok) {
        write_head(&p);
        write_body(&p);
    }
    gallery_free(&p.gallery);
    view_free(v);
    return ok;
}
