#include "plots/charts/bars.h"

enum { BAR_PITCH = 21, BAR_THICKNESS = 15, WIDEST_NAME = 200, GAP = 8 };

static double bar_total(const bar_chart *chart, const bar *b) {
    double total = 0;
    for (size_t i = 0; i < chart->part_count; i++)
        total += b->parts[i];
    return total;
}

static void scale_bars(bar_chart *chart) {
    for (bar *b = chart->bars.items; b < chart->bars.items + chart->bars.count; b++) {
        double total = bar_total(chart, b);
        for (size_t i = 0; chart->shares && total > 0 && i < chart->part_count; i++)
            b->parts[i] /= total;
        axis_include(&chart->x, bar_total(chart, b));
    }
}

static void draw_legend(canvas *c, const bar_chart *chart) {
    legend_entry present[MOST_PARTS];
    size_t count = 0;
    for (size_t part = 0; part < chart->part_count; part++) {
        size_t i = 0;
        while (i < chart->bars.count && chart->bars.items[i].parts[part] <= 0)
            i++;
        if (i < chart->bars.count)
            present[count++] = chart->parts[part];
    }
    canvas_legend(c, present, count);
}

static frame frame_beside_texts(const bar_chart *chart) {
    double names = 0, remarks = 0;
    for (const bar *b = chart->bars.items; b < chart->bars.items + chart->bars.count; b++) {
        names = fmax(names, fmin(text_pixels(b->name, FONT_SIZE), WIDEST_NAME));
        remarks = fmax(remarks, text_pixels(b->remark, FONT_SIZE));
    }
    return (frame){.left = CANVAS_EDGE + names + 2 * GAP,
                   .right = CANVAS_WIDTH - CANVAS_EDGE - remarks - GAP};
}

// Writes the texts, and each bar's middle into `rows`.
static void draw_texts(canvas *c, const bar_chart *chart, double left, double *rows) {
    for (size_t i = 0; i < chart->bars.count; i++) {
        const bar *b = &chart->bars.items[i];
        if (b->group) {
            c->y += (i ? 6 : 0) + BAR_PITCH;
            canvas_text(c, CANVAS_EDGE, c->y - BAR_PITCH / 2.0, (text_style){.bold = true},
                        fit_text(c, b->group, 0.85 * CANVAS_WIDTH));
        }
        rows[i] = c->y + BAR_PITCH / 2.0;
        c->y += BAR_PITCH;
        canvas_text(c, left - GAP, rows[i], (text_style){.anchor = TEXT_RIGHT},
                    fit_text(c, b->name, WIDEST_NAME));
        canvas_text(c, CANVAS_WIDTH - CANVAS_EDGE, rows[i], (text_style){.anchor = TEXT_RIGHT},
                    b->remark);
    }
}

static void label_shares(canvas *c, const bar_chart *chart, const bar *b, frame place, double y) {
    double x = place.left;
    for (size_t i = 0; i < chart->part_count; i++) {
        double width = b->parts[i] * (place.right - place.left);
        text_style style = {.anchor = TEXT_CENTER, .size = FONT_SIZE - 2};
        style.color = color_is_dark(chart->parts[i].color) ? "#ffffff" : INK;
        if (width > 28)
            canvas_text(c, x + width / 2, y, style,
                        view_format(c->view, "%.0f%%", 100 * b->parts[i]));
        x += width;
    }
}

static void plot_parts(canvas *c, const bar_chart *chart, const double *rows) {
    int data = canvas_begin_data(c, "pixels from the top, 0, then where each part ends");
    for (size_t i = 0; i < chart->bars.count; i++) {
        double end = 0;
        canvas_print(c, "%.1f 0", rows[i]);
        for (size_t part = 0; part < chart->part_count; part++)
            canvas_print(c, " %.8g", end += chart->bars.items[i].parts[part]);
        canvas_print(c, "\n");
    }
    canvas_end_data(c);
    canvas_print(c, "half = %.1f\nplot", BAR_THICKNESS / 2.0);
    for (size_t part = 0; part < chart->part_count; part++)
        canvas_print(c,
                     "%s \\\n  $d%d using 2:1:%zu:%zu:($1 - half):($1 + half) with boxxyerror "
                     "fc rgb \"%s\"",
                     part ? "," : "", data, part + 2, part + 3, chart->parts[part].color);
}

void bar_chart_draw(canvas *c, bar_chart *chart) {
    scale_bars(chart);
    if (chart->part_count > 1)
        draw_legend(c, chart);
    if (chart->remark_heading) {
        canvas_text(c, CANVAS_WIDTH - CANVAS_EDGE, c->y + 4,
                    (text_style){.anchor = TEXT_RIGHT, .color = FAINT_INK}, chart->remark_heading);
        c->y += FONT_SIZE;
    }
    frame place = frame_beside_texts(chart);
    double *rows = NEW(double, chart->bars.count);
    place.top = c->y;
    draw_texts(c, chart, place.left, rows);
    place.bottom = c->y + 3;
    for (size_t i = 0; chart->shares && i < chart->bars.count; i++)
        label_shares(c, chart, &chart->bars.items[i], place, rows[i]);
    canvas_begin_panel(c, place);
    axis_draw_x(c, &chart->x, place, 0);
    canvas_print(c, "set yrange [%.1f:%.1f]; unset ytics\n", place.bottom, place.top);
    plot_parts(c, chart, rows);
    canvas_end_panel(c);
    free(rows);
    free(chart->bars.items);
}
