#include "plots/charts/axis.h"

enum { X_TICK_PIXELS = 70, Y_TICK_PIXELS = 34 };

number_text compact_number(double value) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t steps = 0;
    for (; value >= 999.5 && steps + 1 < COUNT_OF(prefixes); steps++)
        value /= 1000;
    number_text number;
    snprintf(number.text, sizeof number.text, "%.3g%s", value, prefixes[steps]);
    return number;
}

static bool is_logarithmic(const axis *a) {
    return a->kind == AXIS_LOG_COUNT || a->kind == AXIS_LOG_BYTES;
}

void axis_include(axis *a, double value) {
    a->least = a->seen ? fmin(a->least, value) : value;
    a->most = a->seen ? fmax(a->most, value) : value;
    a->seen = true;
}

// The least of 1, 2 and 5 times a power of ten that spans the values in so many steps.
static double round_step(const axis *a, double steps) {
    double span = a->most - (a->kind == AXIS_NUMBER ? a->least : 0);
    double rough = fmax(span / fmax(floor(steps), 2), a->kind == AXIS_PERCENT ? 0.001 : 1);
    double power = pow(10, floor(log10(rough))), digit = rough / power - 1e-9;
    if (a->kind == AXIS_PERCENT && a->most > 0.8 && a->most <= 1.001)
        return 0.25;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static double round_up(double value, double step) {
    return fmax(ceil(value / step - 1e-6), 1) * step;
}

typedef struct {
    canvas *canvas;
    const char *name; // "x", "y" or "cb"
    size_t count;
} tick_list;

// gnuplot takes a tick's label as a format.
static void add_tick(tick_list *ticks, const char *label, double value) {
    char *format = view_keep(ticks->canvas->view, NEW(char, 2 * strlen(label) + 1));
    for (char *end = format; *label; label++)
        end = *label == '%' ? stpcpy(end, "%%") : mempcpy(end, label, 1);
    canvas_print(ticks->canvas, "set %stics %s(\"%s\" %.12g)\n", ticks->name,
                 ticks->count++ ? "add " : "", format, value);
}

static void set_range(const tick_list *ticks, double from, double to) {
    canvas_print(ticks->canvas, "set %srange [%.12g:%.12g]\n", ticks->name, from, to);
}

static void set_linear(tick_list *ticks, const axis *a, double steps, double padding) {
    double step = round_step(a, steps), from = 0, to = round_up(a->most, step);
    if (a->kind == AXIS_NUMBER) {
        from = a->least;
        to = a->most;
        padding = from == to ? 0.5 : padding;
    }
    set_range(ticks, from - padding, to + padding);
    double first = ceil(from / step) * step;
    for (int i = 0; i <= 2 * steps + 2 && first + i * step <= to + step / 1000; i++) {
        double value = first + i * step;
        const char *percent = view_format(ticks->canvas->view, "%.4g%%", 100 * value);
        number_text number =
            a->kind == AXIS_NUMBER && to < 1e5 ? number_fixed(value, 0) : compact_number(value);
        add_tick(ticks, a->kind == AXIS_PERCENT ? percent : number.text, value);
    }
}

static void set_logarithmic(tick_list *ticks, const axis *a, double steps) {
    bool bytes = a->kind == AXIS_LOG_BYTES;
    double base = bytes ? 2 : 10;
    int first = (int)floor(log2(fmax(a->least, 1)) / log2(base) + 1e-9);
    int last = MAX((int)ceil(log2(fmin(fmax(a->most, 1), 0x1p62)) / log2(base) - 1e-9), first + 1);
    int stride = (int)ceil((last - first) / fmax(floor(steps), 1));
    canvas_print(ticks->canvas, "set logscale %s\n", ticks->name);
    // A count of 1 still gets a column to see.
    set_range(ticks, pow(base, first) * (bytes ? 1 : 0.5), pow(base, last));
    for (int power = first; power <= last; power += stride) {
        double value = pow(base, power);
        add_tick(ticks, (bytes ? number_bytes((uint64_t)value) : compact_number(value)).text,
                 value);
    }
}

static void set_names(tick_list *ticks, const axis *a, double pixels) {
    double room = pixels / (double)a->names.count, widest = 0;
    for (size_t i = 0; i < a->names.count; i++)
        widest = fmax(widest, fmin(text_pixels(a->names.items[i], FONT_SIZE), X_TICK_PIXELS));
    size_t stride = (size_t)ceil((widest + 5) / room);
    set_range(ticks, -0.5, (double)a->names.count - 0.5);
    for (size_t i = 0; i < a->names.count; i += stride)
        add_tick(ticks, fit_text(ticks->canvas, a->names.items[i], room * (double)stride - 5),
                 (double)i);
}

void axis_set(canvas *c, const axis *a, const char *name, double pixels, double padding) {
    tick_list ticks = {c, name, 0};
    double steps = pixels / (strcmp(name, "x") == 0 ? X_TICK_PIXELS : Y_TICK_PIXELS);
    if (a->kind == AXIS_NAMES)
        set_names(&ticks, a, pixels);
    else if (is_logarithmic(a))
        set_logarithmic(&ticks, a, steps);
    else
        set_linear(&ticks, a, steps, padding);
}

void axis_draw_x(canvas *c, const axis *a, frame place, double padding) {
    axis_set(c, a, "x", place.right - place.left, padding);
    canvas_print(c, "set xtics out scale 0.5 offset 0, 0.3\n");
    c->y = place.bottom + 26;
    if (!a->title)
        return;
    canvas_text(c, (place.left + place.right) / 2, c->y + 7, (text_style){.anchor = TEXT_CENTER},
                fit_text(c, a->title, place.right - place.left + 2 * CANVAS_EDGE));
    c->y += LINE_HEIGHT + 2;
}

void axis_draw_y(canvas *c, const axis *a, frame place, double padding) {
    axis_set(c, a, "y", place.bottom - place.top, padding);
    canvas_print(c, "set ytics scale 0 offset 0.3, 0\n");
    canvas_text(c, place.left - AXIS_LEFT + CANVAS_EDGE + 3, (place.top + place.bottom) / 2,
                (text_style){.anchor = TEXT_CENTER, .upright = true}, a->title);
}
