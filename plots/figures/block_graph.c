// Which blocks of a launch load the same data.
#include "plots/charts/heat.h"
#include "plots/figure.h"

enum { MOST_CELLS = 128, SIDE = 320, MOST_NODES = 64, MOST_CHORDS = 300, CHORD_STEPS = 8 };

static const table *same_launch(view *v, const char *name, const table *edges) {
    return where_count(v, view_table(v, name), "launch", table_count(edges, 0, "launch"));
}

static const char *weight_unit(const table *edges) {
    return has_column(edges, "weight") ? edges->columns.items[table_column(edges, "weight")].unit
                                       : "";
}

static void write_matrix_heading(canvas *c, const table *rows, double bin) {
    view *v = c->view;
    const table *summary = same_launch(v, "graph", rows);
    const char *text = "Dark cells are pairs that would gain from sharing an SM.";
    if (table_rows(summary))
        text = view_format(v, "%s The schedule keeps %s of the sharing within one.", text,
                           percent_text(v, table_real(summary, 0, "same_sm")));
    if (bin > 1)
        text = view_format(v, "%s Each cell sums %.0f x %.0f pairs.", text, bin, bin);
    if (column_sum(summary, "capped") > 0)
        text = view_format(v, "%s Data that over %.0f blocks use is left out.", text,
                           column_max(summary, "max_sharers"));
    canvas_heading(c, "Which blocks use the same data", text);
}

static bool draw_matrix(canvas *c, const table *rows) {
    double last = fmax(fmax(column_max(rows, "a"), column_max(rows, "b")),
                       column_max(same_launch(c->view, "graph_blocks", rows), "block"));
    double bin = fmax(column_max(rows, "bin_blocks"), ceil((last + 1) / MOST_CELLS));
    size_t cells = MAX((size_t)(last / bin) + 1, 2);
    heat_grid grid = {cells,         cells,        NEW(double, cells *cells), bin, bin,
                      (bin - 1) / 2, (bin - 1) / 2};
    axis scale = {.title = view_format(c->view, "In common (%s)", weight_unit(rows)),
                  .kind = AXIS_LOG_COUNT};
    for (size_t row = 0; row < table_rows(rows); row++) {
        size_t a = (size_t)((double)table_count(rows, row, "a") / bin);
        size_t b = (size_t)((double)table_count(rows, row, "b") / bin);
        grid.cells[a * cells + b] += (double)table_count(rows, row, "weight");
        axis_include(&scale, grid.cells[b * cells + a] = grid.cells[a * cells + b]);
    }
    write_matrix_heading(c, rows, bin);
    frame place = {110, 110 + SIDE, c->y + 6, c->y + 6 + SIDE};
    axis blocks = {"Block (linear number)", AXIS_NUMBER, .most = (double)cells * bin - 1};
    heat_key(c, &scale, (frame){place.right + 14, place.right + 24, place.top, place.top + 190});
    canvas_begin_panel(c, place);
    axis_draw_y(c, &blocks, place, 0.5);
    axis_draw_x(c, &blocks, place, 0.5);
    heat_plot(c, &grid);
    free(grid.cells);
    return true;
}

static const char *sm_color(const table *blocks, size_t row) {
    static const char *const colors[] = {NAVY,      AMBER,     BLUE,      RUST,
                                         PALE_BLUE, "#117766", "#cc79a7", "#444444"};
    if (isnan(table_real(blocks, row, "sm")))
        return GREY;
    return colors[table_count(blocks, row, "sm") % COUNT_OF(colors)];
}

typedef struct {
    const table *blocks;
    double x, y, radius, node_radius; // in pixels
} ring;

typedef struct {
    double x, y;
} place;

static place on_ring(const ring *r, size_t row, double radius) {
    double angle = 2 * M_PI * (double)row / (double)table_rows(r->blocks);
    return (place){r->x + radius * sin(angle), r->y - radius * cos(angle)};
}

// A curve that bends towards the middle, so that an edge between neighbours still shows.
static void write_chord(canvas *c, const ring *r, size_t a, size_t b) {
    place from = on_ring(r, a, r->radius), to = on_ring(r, b, r->radius);
    place bend = {r->x + 0.3 * (from.x + to.x - 2 * r->x), r->y + 0.3 * (from.y + to.y - 2 * r->y)};
    for (int step = 0; step <= CHORD_STEPS; step++) {
        double t = (double)step / CHORD_STEPS, s = 1 - t;
        canvas_print(c, "%.1f %.1f\n", s * s * from.x + 2 * s * t * bend.x + t * t * to.x,
                     s * s * from.y + 2 * s * t * bend.y + t * t * to.y);
    }
    canvas_print(c, "\n\n");
}

static void plot_chords(canvas *c, const ring *r, const table *edges) {
    const char *colors[MOST_CHORDS];
    double widths[MOST_CHORDS], heaviest = fmax(column_max(edges, "weight"), 1);
    size_t count = 0;
    int data = canvas_begin_data(c, "the curve of each edge, lightest first");
    for (size_t row = MIN(table_rows(edges), MOST_CHORDS); row-- > 0;) {
        size_t a = find_count(r->blocks, "block", table_count(edges, row, "a"));
        size_t b = find_count(r->blocks, "block", table_count(edges, row, "b"));
        if (a == NO_ROW || b == NO_ROW)
            continue;
        write_chord(c, r, a, b);
        bool same_sm = table_real(r->blocks, a, "sm") == table_real(r->blocks, b, "sm");
        colors[count] = same_sm ? sm_color(r->blocks, a) : "#80808a99";
        widths[count++] = 0.4 + 2.6 * (double)table_count(edges, row, "weight") / heaviest;
    }
    canvas_end_data(c);
    canvas_print(c, "plot NaN");
    for (size_t i = 0; i < count; i++)
        canvas_print(c, ", \\\n  $d%d index %zu with lines lw %.1f lc rgb \"%s\"", data, i,
                     widths[i], colors[i]);
}

static void draw_node(canvas *c, const ring *r, size_t row) {
    place at = on_ring(r, row, r->radius),
          outside = on_ring(r, row, r->radius + r->node_radius + 11);
    const char *color = sm_color(r->blocks, row);
    canvas_print(
        c, "set object circle at %.1f, %.1f size %.1f front fc rgb \"%s\" fs solid noborder\n",
        at.x, at.y, r->node_radius, color);
    text_style style = {TEXT_CENTER, color_is_dark(color) ? "#ffffff" : INK, .size = FONT_SIZE - 2};
    canvas_text(c, at.x, at.y, style, number_plain(table_count(r->blocks, row, "block")).text);
    style.color = FAINT_INK;
    if (!isnan(table_real(r->blocks, row, "sm")))
        canvas_text(c, outside.x, outside.y, style,
                    number_plain(table_count(r->blocks, row, "sm")).text);
}

static bool draw_nodes(canvas *c, const table *rows) {
    view *v = c->view;
    table *edges = sum_by(v, rows, NAMES("a", "b"));
    ring r = {.blocks = same_launch(v, "graph_blocks", rows), .x = CANVAS_WIDTH / 2.0};
    size_t nodes = table_rows(r.blocks);
    if (nodes < 2 || nodes > MOST_NODES)
        return false;
    table_sort(edges, "weight", true);
    canvas_heading(
        c, "Blocks and the data that they share",
        view_format(v,
                    "Each node is a block, coloured by the SM that is numbered beside it. "
                    "Thicker edges are more in common, up to %s %s; grey ones join "
                    "different SMs. %s",
                    number_fixed(column_max(edges, "weight"), 0).text, weight_unit(rows),
                    first_of(v, MOST_CHORDS,
                             (size_t)column_max(same_launch(v, "graph", rows), "edges"),
                             "edges by weight")));
    r.radius = fmax(120, 3.2 * (double)nodes);
    r.node_radius = fmin(12, 2.8 * r.radius / (double)nodes);
    frame area = {0, CANVAS_WIDTH, c->y, c->y + 2 * (r.radius + 34)};
    r.y = (area.top + area.bottom) / 2;
    c->y = area.bottom;
    canvas_begin_panel(c, area);
    canvas_print(c, "set xrange [0:W]; set yrange [%.1f:%.1f]; unset tics; unset border\n",
                 area.bottom, area.top);
    for (size_t row = 0; row < nodes; row++)
        draw_node(c, &r, row);
    plot_chords(c, &r, edges);
    canvas_end_panel(c);
    return true;
}

static const figure_kind matrix = {"block-matrix", "graph_matrix", true, draw_matrix};
static const figure_kind graph = {"block-graph", "edges", true, draw_nodes};
REGISTER(figure_kinds, matrix);
REGISTER(figure_kinds, graph);
