#include "plots/charts/canvas.h"

#include "base/text.h"
#include "plots/template.h"

#include <ctype.h>

const char *const image_format_names[] = {"svg", "png", "pdf"};

// Within double quotes gnuplot still runs backquotes, so all but plain characters become octal.
static void escape(FILE *out, const char *text) {
    bool after_escape = false;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        // An escape that starts with 0 would swallow a digit that follows it.
        after_escape = isdigit(*c) ? after_escape : !isalpha(*c) && !strchr(" .,:-+=()_/#%", *c);
        fprintf(out, after_escape ? "\\%03o" : "%c", *c < ' ' ? ' ' : *c);
        // A word joiner, since SVG output passes on "&#x" and all terminals expand "\U+".
        if ((*c == '&' && c[1] == '#') || (*c == '\\' && c[1] == 'U'))
            fputs("\\342\\201\\240", out);
    }
}

void canvas_print(canvas *c, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    template_print(c->script, escape, format, arguments);
    va_end(arguments);
}

void canvas_begin(canvas *c) {
    c->y = CANVAS_EDGE;
    c->data.stream = open_memstream(&c->data.text, &c->data.size);
    c->script = c->drawing.stream = open_memstream(&c->drawing.text, &c->drawing.size);
    canvas_print(c,
                 "set border 1 front lc rgb \"%s\"\n"
                 "set tics nomirror out scale 0.5 textcolor rgb \"%s\"\n"
                 "set style fill solid noborder\n"
                 "unset key\n"
                 "set multiplot\n",
                 FAINT_INK, FAINT_INK);
}

void canvas_end(canvas *c) {
    canvas_print(c, "unset multiplot\n");
    fclose(c->data.stream);
    fclose(c->drawing.stream);
    c->y = ceil(c->y + CANVAS_EDGE / 2.0);
}

void canvas_free(canvas *c) {
    free(c->data.text);
    free(c->drawing.text);
}

char *canvas_script(const canvas *c, image_format format, const char *output) {
    static const char *const terminals[] = {
        "svg size W, H",
        "pngcairo size 2 * W, 2 * H fontscale 1.5 linewidth 2 pointscale 1.5",
        "pdfcairo size W / 96.0 in, H / 96.0 in fontscale 0.5625 linewidth 0.75 pointscale 0.75",
    };
    script_part whole = {0};
    whole.stream = open_memstream(&whole.text, &whole.size);
    fprintf(whole.stream,
            "# X and Y turn pixels from the top left corner into screen coordinates.\n"
            "W = %d; H = %.0f; X(x) = 1.0 * x / W; Y(y) = 1 - 1.0 * y / H\n"
            "set encoding utf8\n"
            "set terminal %s noenhanced font \"Arial,%d\" background \"white\"\n",
            CANVAS_WIDTH, c->y, terminals[format], FONT_SIZE);
    if (output)
        canvas_print(&(canvas){.script = whole.stream}, "set output \"%s\"\n", output);
    fprintf(whole.stream, "\n%s%s", c->data.text, c->drawing.text);
    fclose(whole.stream);
    return whole.text;
}

bool canvas_render(const canvas *c, image_format format, image *picture, ws_error *error) {
    char *script = canvas_script(c, format, NULL);
    bool ok = gnuplot_run(script, picture, error);
    free(script);
    // Browsers would blur the cells of a heat map.
    const char *root = format == IMAGE_SVG ? strstr(picture->bytes, "<svg ") : NULL;
    if (root) {
        char *sharp = text_format("%.*s<svg style='image-rendering:pixelated'%s",
                                  (int)(root - picture->bytes), picture->bytes, root + 4);
        free(picture->bytes);
        *picture = (image){sharp, strlen(sharp)};
    }
    return ok;
}

void canvas_text(canvas *c, double x, double y, text_style style, const char *text) {
    static const char *const anchors[] = {"left", "center", "right"};
    canvas_print(c, "set label \"%s\" at screen X(%.1f), Y(%.1f) %s front tc rgb \"%s\"", text, x,
                 y, anchors[style.anchor], style.color ? style.color : INK);
    if (style.bold || style.size)
        canvas_print(c, " font \"Arial%s,%d\"", style.bold ? " Bold" : "",
                     style.size ? style.size : FONT_SIZE);
    canvas_print(c, "%s\n", style.upright ? " rotate by 90" : "");
}

// Arial's widths, rounded up by kind of character.
double text_pixels(const char *text, double size) {
    double ems = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        ems += *c >= 0x80                           ? 0.36
               : strchr(" .,:;'!|ijlftrI()[]/", *c) ? 0.3
               : strchr("mwMW%@", *c)               ? 0.9
               : isupper(*c) || *c == '&'           ? 0.72
                                                    : 0.57;
    return ems * size;
}

const char *fit_text(canvas *c, const char *text, double pixels) {
    const char *fitted = text;
    size_t width = MIN(text_width(text), CANVAS_WIDTH / 3);
    for (; width > 4 && text_pixels(fitted, FONT_SIZE) > pixels; width--)
        fitted = view_keep(c->view, text_elide(text, width));
    return fitted;
}

bool color_is_dark(const char *color) {
    unsigned long rgb = strtoul(color + 1, NULL, 16);
    return 3 * (rgb >> 16) + 6 * (rgb >> 8 & 0xff) + (rgb & 0xff) < 1450;
}

static void add_line(canvas *c, text_style style, const char *text) {
    canvas_text(c, CANVAS_EDGE, c->y + LINE_HEIGHT / 2.0, style, text);
    c->y += LINE_HEIGHT;
}

static void add_paragraph(canvas *c, const char *text) {
    while (*text) {
        char *line = view_keep(c->view, text_copy(text)), *space;
        while (text_pixels(line, FONT_SIZE) > CANVAS_WIDTH - 2 * CANVAS_EDGE &&
               (space = strrchr(line, ' ')))
            *space = 0;
        add_line(c, (text_style){.color = FAINT_INK}, line);
        text += strlen(line);
        text += strspn(text, " ");
    }
}

void canvas_heading(canvas *c, const char *title, const char *how_to_read) {
    c->title = title;
    if (!c->titled)
        return;
    add_line(c, (text_style){.bold = true, .size = FONT_SIZE + 2}, title);
    c->y += 2;
    if (*c->subject)
        add_line(c, (text_style){0}, fit_text(c, c->subject, CANVAS_WIDTH - 2 * CANVAS_EDGE));
    add_paragraph(c, how_to_read);
    c->y += 6;
}

static void draw_sample(canvas *c, const legend_entry *entry, double x, double y) {
    if (!entry->line) {
        canvas_print(c,
                     "set object rect at screen X(%.1f), Y(%.1f) size screen X(11), 1 - Y(11) "
                     "noclip front fc rgb \"%s\" fs solid noborder\n",
                     x + 6, y, entry->color);
        return;
    }
    canvas_print(c,
                 "set arrow from screen X(%.1f), Y(%.1f) to screen X(%.1f), Y(%.1f) nohead ls %d\n",
                 x, y, x + 28, y, entry->line);
    canvas_print(c, "set label \"\" at screen X(%.1f), Y(%.1f) point ls %d\n", x + 14, y,
                 entry->line);
}

void canvas_legend(canvas *c, const legend_entry *entries, size_t count) {
    double x = CANVAS_EDGE, room = CANVAS_WIDTH - CANVAS_EDGE;
    for (size_t i = 0; i < count; i++) {
        double sample = entries[i].line ? 33 : 16;
        const char *name = fit_text(c, entries[i].name, room - CANVAS_EDGE - sample);
        double width = sample + text_pixels(name, FONT_SIZE);
        if (i && x + width > room) {
            x = CANVAS_EDGE;
            c->y += LINE_HEIGHT;
        }
        draw_sample(c, &entries[i], x, c->y + LINE_HEIGHT / 2.0);
        canvas_text(c, x + sample, c->y + LINE_HEIGHT / 2.0, (text_style){0}, name);
        x += width + 14;
    }
    c->y += LINE_HEIGHT + 6;
}

void canvas_begin_panel(canvas *c, frame place) {
    canvas_print(c,
                 "set lmargin at screen X(%.1f); set rmargin at screen X(%.1f)\n"
                 "set tmargin at screen Y(%.1f); set bmargin at screen Y(%.1f)\n",
                 place.left, place.right, place.top, place.bottom);
}

void canvas_end_panel(canvas *c) {
    canvas_print(c, "\nunset label; unset object; unset arrow; unset grid; unset logscale\n\n");
}

int canvas_begin_data(canvas *c, const char *columns) {
    c->script = c->data.stream;
    canvas_print(c, "# %s\n$d%d << EOD\n", columns, ++c->blocks);
    return c->blocks;
}

void canvas_end_data(canvas *c) {
    canvas_print(c, "EOD\n\n");
    c->script = c->drawing.stream;
}
