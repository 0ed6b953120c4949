#include "plots/figure.h"

DECLARE_REGISTRY(figure_kinds);

static void free_figure(figure *f) {
    canvas_free(&f->canvas);
    free(f->picture.bytes);
    free(f);
}

static void add_figure(gallery *g, const figure_kind *kind, uint64_t launch) {
    view *v = g->view;
    const table *rows = kind->table ? view_table(v, kind->table) : v->kernels;
    const char *subject = "";
    if (launch) {
        const char *kernel = view_launch_kernel(v, launch);
        rows = where_count(v, rows, "launch", launch);
        subject = *kernel
                      ? view_format(v, "%s, launch %" PRIu64, view_kernel_name(v, kernel), launch)
                      : view_format(v, "Launch %" PRIu64, launch);
    }
    if (table_rows(rows) == 0)
        return;
    figure *f = NEW(figure, 1);
    *f = (figure){kind, launch, {.view = v, .titled = !g->untitled, .subject = subject}, {0}};
    canvas_begin(&f->canvas);
    bool drawn = kind->draw(&f->canvas, rows);
    canvas_end(&f->canvas);
    if (drawn)
        VECTOR_PUSH(g->figures, f);
    else
        free_figure(f);
}

void gallery_add_launch(gallery *g, uint64_t launch) {
    for (size_t i = 0; i < REGISTRY_COUNT(figure_kinds); i++) {
        const figure_kind *kind = REGISTRY_ITEM(figure_kinds, i);
        if (kind->per_launch == (launch != 0))
            add_figure(g, kind, launch);
    }
}

void gallery_add_run(gallery *g) {
    gallery_add_launch(g, 0);
}

void gallery_add_kernels(gallery *g, size_t count) {
    view *v = g->view;
    // Tables that name no kernel still get the figures of their busiest launch.
    size_t kernels = MIN(count, MAX(table_rows(v->kernels), 1));
    for (size_t row = 0; row < kernels; row++) {
        const char *kernel = table_rows(v->kernels) ? table_text(v->kernels, row, "kernel") : "";
        for (size_t i = 0; i < REGISTRY_COUNT(figure_kinds); i++) {
            const figure_kind *kind = REGISTRY_ITEM(figure_kinds, i);
            uint64_t launch =
                kind->per_launch ? view_busiest_launch(v, view_table(v, kind->table), kernel) : 0;
            if (launch)
                add_figure(g, kind, launch);
        }
    }
}

bool gallery_render(gallery *g, image_format format, ws_error *error) {
    bool ok = true;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < g->figures.count; i++) {
        figure *f = g->figures.items[i];
        ws_error cause;
        if (!canvas_render(&f->canvas, format, &f->picture, &cause)) {
#pragma omp critical
            ok = FAIL(error, "figure '%s': %s", f->kind->name, cause.message);
        }
    }
    return ok;
}

void gallery_free(gallery *g) {
    for (size_t i = 0; i < g->figures.count; i++)
        free_figure(g->figures.items[i]);
    free(g->figures.items);
}
