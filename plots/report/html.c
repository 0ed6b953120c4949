#include "plots/report/html.h"

#include "base/cell_text.h"
#include "base/text.h"
#include "plots/template.h"

enum { LONGEST_TOOLTIP = 200 };

static void escape(FILE *out, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            putc_unlocked(*text, out);
    }
}

void html(page *p, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    template_print(p->out, escape, format, arguments);
    va_end(arguments);
}

// As an image, in which no script can run and no id can clash with another figure's.
static void write_figure(page *p, const figure *f) {
    html(p, "<img width=%d height=%.0f alt=\"%s. %s\" src=\"data:image/svg+xml,", CANVAS_WIDTH,
         f->canvas.y, f->canvas.title, f->canvas.subject);
    for (const char *c = f->picture.bytes; *c; c++) {
        if (strchr("%#&\"<>", *c))
            fprintf(p->out, "%%%02X", (unsigned)*c);
        else if (*c != '\t')
            putc_unlocked(*c == '\n' ? ' ' : *c, p->out);
    }
    html(p, "\">\n");
}

static const figure *find_figure(const page *p, const char *name, const char *kernel) {
    for (size_t i = 0; i < p->gallery.figures.count; i++) {
        const figure *f = p->gallery.figures.items[i];
        if (strcmp(f->kind->name, name) == 0 &&
            (!kernel || strcmp(view_launch_kernel(p->view, f->launch), kernel) == 0))
            return f;
    }
    return NULL;
}

void html_figures(page *p, const char *heading, const char *const *names, const char *kernel) {
    size_t shown = 0;
    for (; *names; names++) {
        const figure *f = find_figure(p, *names, kernel);
        if (!f)
            continue;
        if (shown == 0 && heading)
            html(p, "<h3>%s</h3>", heading);
        if (shown++ == 0)
            html(p, "<div class=figures>");
        write_figure(p, f);
    }
    if (shown)
        html(p, "</div>\n");
}

static void write_number(page *p, const table *t, size_t row, size_t at, int decimals) {
    const column *c = &t->columns.items[at];
    double value = table_real_at(t, row, at);
    html(p, "<td class=n data-v=%.15g", value);
    if (c->type == COLUMN_RATIO && !(c->flags & COLUMN_CHANGE))
        html(p, " style=--bar:%.0f%%", 100 * fmin(fmax(value, 0), 1));
    if (c->type == COLUMN_REAL && strcmp(c->unit, "bytes") == 0 && value >= 0)
        html(p, ">%s", bytes_text(p->view, value));
    else
        html(p, ">%s", cell_number_text(c, table_cell(t, row, at), decimals).text);
}

void html_kernel(page *p, const char *kernel) {
    size_t row = view_kernel_row(p->view, kernel);
    html(p, "<a class=kernel title=\"%s\"",
         (char *)view_keep(p->view, text_elide(kernel, LONGEST_TOOLTIP)));
    if (kernel_has_section(p, row))
        html(p, " href=#kernel%zu", row + 1);
    html(p, ">%s</a>", view_kernel_name(p->view, kernel));
}

bool kernel_has_section(const page *p, size_t kernel) {
    const table *kernels = p->view->kernels;
    return kernel < table_rows(kernels) &&
           (kernel < KERNELS_WITH_SECTIONS ||
            find_text(p->findings, "kernel", table_text(kernels, kernel, "kernel")) <
                MOST_FINDINGS);
}

static void write_row(page *p, const table *t, size_t row, const int *decimals, row_extras extras) {
    html(p, "<tr%s%s%s>", extras.id ? " id=" : "", extras.id ? extras.id : "",
         extras.after_gap ? " class=after-gap" : "");
    for (size_t at = 0; at < t->columns.count; at++) {
        const column *c = &t->columns.items[at];
        const char *text = table_text_at(t, row, at);
        if (decimals[at] < 0)
            continue;
        if (c->type != COLUMN_TEXT && !cell_is_blank(table_cell(t, row, at))) {
            write_number(p, t, row, at, decimals[at]);
            continue;
        }
        html(p, "<td%s>", c->flags & COLUMN_PROSE ? " class=prose" : "");
        if (c->flags & COLUMN_KERNEL)
            html_kernel(p, text);
        else
            html(p, "%s", text);
    }
    if (extras.callout)
        html(p, "<div class=callout>%s</div>", extras.callout);
    html(p, "</tr>\n");
}

void html_table(page *p, const table *t, const char *class, const row_extras *extras) {
    size_t rows = MIN(table_rows(t), MOST_ROWS);
    int *decimals = NEW(int, t->columns.count); // below 0 for a column that is left out
    html(p, "<div class=\"table %s\"><table><thead><tr>", class);
    for (size_t at = 0; at < t->columns.count; at++) {
        const column *c = &t->columns.items[at];
        decimals[at] = column_is_shown(t, at, rows) ? column_decimals(t, at, rows) : -1;
        if (decimals[at] >= 0)
            html(p, "<th%s title=\"%s\"><button>%s</button>",
                 c->type == COLUMN_TEXT ? "" : " class=n", c->meaning, c->heading);
    }
    html(p, "<tbody>\n");
    for (size_t row = 0; row < rows; row++)
        write_row(p, t, row, decimals, extras ? extras[row] : (row_extras){0});
    html(p, "</table></div>\n");
    if (rows < table_rows(t))
        html(p, "<p class=aside>%s</p>\n", first_of(p->view, rows, table_rows(t), "rows"));
    free(decimals);
}
