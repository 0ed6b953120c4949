// A gnuplot script that grows from the top of the picture down. Places are in pixels from the top
// left corner, and are worked out here, since gnuplot's own layout misjudges the width of text.
#pragma once

#include "plots/gnuplot.h"
#include "plots/view.h"

enum { CANVAS_WIDTH = 560, CANVAS_EDGE = 14, FONT_SIZE = 12, LINE_HEIGHT = 17 };

typedef enum { IMAGE_SVG, IMAGE_PNG, IMAGE_PDF } image_format;
extern const char *const image_format_names[IMAGE_PDF + 1];

// Each list of colours differs in lightness, so it holds in greyscale and for colour-blind readers.
#define INK "#1c2330"
#define FAINT_INK "#5b6575"
#define RULE "#dfe3ea"
#define NAVY "#1f3f77"
#define BLUE "#4f93ce"
#define PALE_BLUE "#bcd8ee"
#define AMBER "#f2b134"
#define RUST "#b8491c"
#define GREY "#e3e3e3"

typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} script_part;

typedef struct {
    view *view;
    bool titled;
    const char *title, *subject; // `subject` names the kernel and launch, or is ""
    double y;                    // of what comes next
    int blocks;                  // of data, so far
    script_part data, drawing;   // gnuplot wants all data before the first panel
    FILE *script;                // the one of those two that is being written
} canvas;

typedef enum { TEXT_LEFT, TEXT_CENTER, TEXT_RIGHT } text_anchor;

typedef struct {
    text_anchor anchor;
    const char *color; // NULL for INK
    bool bold, upright;
    int size; // 0 for FONT_SIZE
} text_style;

typedef struct {
    double left, right, top, bottom;
} frame;

// A legend's entry: a swatch, or with `line` from 1 that line style.
typedef struct {
    const char *name, *color;
    int line;
} legend_entry;

void canvas_begin(canvas *c);
void canvas_end(canvas *c);
void canvas_free(canvas *c);
// The whole script. It writes to `output`, or for NULL to standard output.
char *canvas_script(const canvas *c, image_format format, const char *output);
bool canvas_render(const canvas *c, image_format format, image *picture, ws_error *error);

// Appends to the script. Every %s is escaped for use within double quotes.
void canvas_print(canvas *c, const char *format, ...) PRINTF_LIKE(2);
void canvas_text(canvas *c, double x, double y, text_style style, const char *text);
void canvas_heading(canvas *c, const char *title, const char *how_to_read);
void canvas_legend(canvas *c, const legend_entry *entries, size_t count);
// Starts a panel. Its `plot` command is followed by canvas_end_panel.
void canvas_begin_panel(canvas *c, frame place);
void canvas_end_panel(canvas *c);
// Starts a block of data named $dN, and returns N.
int canvas_begin_data(canvas *c, const char *columns);
void canvas_end_data(canvas *c);

double text_pixels(const char *text, double size);
const char *fit_text(canvas *c, const char *text, double pixels);
// Whether text on this colour should be white.
bool color_is_dark(const char *color);
