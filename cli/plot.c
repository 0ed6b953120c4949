#include "analyzer/hdf5/saved_results.h"
#include "base/output_file.h"
#include "cli/command.h"
#include "plots/figure.h"

#include <errno.h>
#include <sys/stat.h>

enum { USUAL_KERNELS = 8 };
enum { OPTION_FORMAT = 0x100, OPTION_LAUNCH, OPTION_KEEP_SCRIPT, OPTION_NO_TITLES };

typedef struct {
    const char *input, *folder;
    image_format format;
    VECTOR(uint64_t) launches;
    bool keep_script, untitled;
} plot_options;

static const struct argp_option option_list[] = {
    {"output", 'o', "DIR", 0, "The folder for the figures, which is made if need be", 0},
    {"format", OPTION_FORMAT, "FORMAT", 0, "svg (default), png or pdf", 0},
    {"launch", OPTION_LAUNCH, "N", 0,
     "Draw this launch; may be repeated. Default: the busiest of each of the 8 costliest kernels",
     0},
    {"keep-script", OPTION_KEEP_SCRIPT, 0, 0, "Leave each gnuplot script, with its data", 0},
    {"no-titles", OPTION_NO_TITLES, 0, 0, "Leave out the titles, where a caption will do", 0},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature
static error_t parse_option(int key, char *argument, struct argp_state *state) {
    plot_options *options = state->input;
    switch (key) {
    case 'o':
        options->folder = argument;
        break;
    case OPTION_FORMAT:
        options->format =
            (image_format)option_position(state, "--format", argument, "format", image_format_names,
                                          COUNT_OF(image_format_names));
        break;
    case OPTION_LAUNCH:
        VECTOR_PUSH(options->launches, option_count(state, "--launch", argument, 1, UINT32_MAX));
        break;
    case OPTION_KEEP_SCRIPT:
        options->keep_script = true;
        break;
    case OPTION_NO_TITLES:
        options->untitled = true;
        break;
    case ARGP_KEY_ARG:
        if (options->input)
            return ARGP_ERR_UNKNOWN;
        options->input = argument;
        break;
    case ARGP_KEY_END:
        if (!options->input || !options->folder)
            argp_error(state, "give a file of saved results, and a folder with -o");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options = option_list,
    .parser = parse_option,
    .args_doc = "RESULTS.h5 -o DIR",
    .doc = "Draws every figure that the saved tables allow, and prints the files' paths.\v"
           "Example:\n"
           "  warpsight compare run.wst -o policies.h5\n"
           "  warpsight plot policies.h5 -o figures --format pdf",
};

static bool choose_figures(const plot_options *options, gallery *g, ws_error *error) {
    gallery_add_run(g);
    if (options->launches.count == 0)
        gallery_add_kernels(g, USUAL_KERNELS);
    for (size_t i = 0; i < options->launches.count; i++) {
        size_t before = g->figures.count;
        gallery_add_launch(g, options->launches.items[i]);
        if (g->figures.count == before)
            return FAIL(error, "%s has nothing to draw for launch %" PRIu64, options->input,
                        options->launches.items[i]);
    }
    return g->figures.count ||
           FAIL(error,
                "%s has nothing to draw. Figures come from the results of analyze, compare, "
                "locality, graph, divergence, sweep and report",
                options->input);
}

static bool write_file(const plot_options *options, view *v, const char *name, image content,
                       ws_error *error) {
    const char *path = view_format(v, "%s/%s", options->folder, name);
    output_file *file = output_file_open(path, options->input, error);
    if (!file)
        return false;
    fwrite(content.bytes, 1, content.size, output_file_stream(file));
    return output_file_finish(file, true, error) && puts(path);
}

static bool write_figure(const plot_options *options, view *v, const figure *f, ws_error *error) {
    const char *stem = f->kind->name;
    if (f->launch)
        stem = view_format(v, "launch%" PRIu64 "-%s", f->launch, stem);
    const char *name = view_format(v, "%s.%s", stem, image_format_names[options->format]);
    char *script = view_keep(v, canvas_script(&f->canvas, options->format, name));
    return write_file(options, v, name, f->picture, error) &&
           (!options->keep_script || write_file(options, v, view_format(v, "%s.gp", stem),
                                                (image){script, strlen(script)}, error));
}

static bool has_more_launches(const gallery *g) {
    size_t count = g->figures.count, launches = table_rows(g->view->launches);
    return g->figures.items[count - 1]->launch &&
           launches > MIN(table_rows(g->view->kernels), USUAL_KERNELS);
}

static bool plot(const plot_options *options, const results *r, ws_error *error) {
    gallery g = {.view = view_new(r), .untitled = options->untitled};
    bool ok = choose_figures(options, &g, error) && gallery_render(&g, options->format, error);
    if (ok && mkdir(options->folder, 0777) != 0 && errno != EEXIST)
        ok = FAIL(error, "cannot make the folder %s: %s", options->folder, strerror(errno));
    for (size_t i = 0; ok && i < g.figures.count; i++)
        ok = write_figure(options, g.view, g.figures.items[i], error);
    if (ok && !options->launches.count && has_more_launches(&g))
        fputs("Note: only the busiest launch of each of the costliest kernels is drawn; --launch N "
              "chooses others.\n",
              stderr);
    gallery_free(&g);
    view_free(g.view);
    return ok;
}

static int run(int argc, char **argv, ws_error *error) {
    plot_options options = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    results *r = gnuplot_check(error) ? results_load(options.input, error) : NULL;
    bool ok = r && plot(&options, r, error);
    results_free(r);
    free(options.launches.items);
    return ok ? STATUS_OK : STATUS_FAILED;
}

static const command plot_command = {"plot", "Draw figures from saved results", 32, run};
REGISTER(commands, plot_command);
