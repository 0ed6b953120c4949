// Presets are INI text, built in or in a file. Each starts from `flat`, or from the built-in one
// that its first key, `based_on`, names.
#include "analyzer/gpu/gpgpusim_config.h"
#include "base/suggest.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>

enum { MAX_PRESET_BYTES = 1 << 20 };

static const struct {
    const char *name, *text;
} presets[] = {
#include "presets.inc"
};

static const char *const ROOT_PRESET = "flat", *const USUAL_PRESET = "h100";

typedef struct {
    gpu *gpu;
    bool started, failed;
    ws_error error;
} loading;

static bool load_built_in(gpu *g, const char *name, ws_error *error);

static char *unquoted(const char *value) {
    size_t length = strlen(value);
    bool quoted = length > 1 && strchr("\"'", *value) && value[length - 1] == *value;
    return text_format("%.*s", (int)length - 2 * quoted, value + quoted);
}

static int on_setting(void *context, const char *section, const char *name, const char *text) {
    loading *l = context;
    if (l->failed)
        return true;
    bool top = !*section || strcasecmp(section, "gpu") == 0;
    char *key = text_format("%s%s%s", top ? "" : section, top ? "" : ".", name);
    char *value = unquoted(text);
    if (strcasecmp(key, "based_on") != 0)
        l->failed = !gpu_set(l->gpu, key, value, &l->error);
    else if (l->started)
        l->failed = !FAIL(&l->error, "based_on must come before every other key");
    else
        l->failed = !load_built_in(l->gpu, value, &l->error);
    free(key);
    free(value);
    l->started = true;
    return !l->failed;
}

static bool load_text(gpu *g, const char *name, const char *text, ws_error *error) {
    // Debian's inih takes these at run time. By default an indented key continues the one above.
    ini_allow_multiline = false;
    ini_stop_on_first_error = true;
    ini_inline_comment_prefixes = ";#";
    ini_use_stack = false;
    ini_allow_realloc = true;
    ini_max_line = MAX_PRESET_BYTES + 2;
    loading l = {.gpu = g};
    int bad_line = ini_parse_string(text, on_setting, &l);
    if (bad_line)
        return FAIL(error, "%s:%d: %s", name, bad_line,
                    l.failed ? l.error.message : "expected [section] or key = value");
    if (!l.started)
        return FAIL(error, "%s: there are no settings in it", name);
    snprintf(g->name.text, sizeof g->name.text, "%s", name);
    return gpu_settle(g, error) || FAIL_IN(error, "%s", name);
}

static bool load_built_in(gpu *g, const char *name, ws_error *error) {
    const char *names[COUNT_OF(presets)];
    for (size_t i = 0; i < COUNT_OF(presets); i++)
        names[i] = presets[i].name;
    size_t at = 0;
    if (!choose_name("GPU", name, names, COUNT_OF(presets), &at, error))
        return false;
    // Choosing one for a trace loads them all, and each of them its bases.
    static _Thread_local gpu loaded[COUNT_OF(presets)];
    *g = loaded[at];
    if (*g->name.text)
        return true;
    if ((strcmp(names[at], ROOT_PRESET) != 0 && !load_built_in(g, ROOT_PRESET, error)) ||
        !load_text(g, names[at], presets[at].text, error))
        return false;
    loaded[at] = *g;
    return true;
}

static bool load_file(gpu *g, const char *path, FILE *file, ws_error *error) {
    char *text = NEW(char, MAX_PRESET_BYTES + 2);
    size_t bytes = fread(text, 1, MAX_PRESET_BYTES + 1, file);
    for (char *end = text; (end = strchr(end, '\r')); end++)
        *end = end[1] == '\n' ? ' ' : '\n';
    bool ok = false;
    if (ferror(file))
        error_set(error, "%s: %s", path, strerror(errno));
    else if (bytes > MAX_PRESET_BYTES)
        error_set(error, "%s: a preset may be at most 1 MiB", path);
    else if (strlen(text) < bytes)
        error_set(error, "%s: byte %zu is a NUL: save the preset as UTF-8 text", path,
                  strlen(text));
    else if (is_gpgpusim_config(text))
        ok = load_built_in(g, GPGPUSIM_PRESET, error) && gpgpusim_config_load(g, path, text, error);
    else if ((ok = load_built_in(g, ROOT_PRESET, error) && load_text(g, path, text, error)))
        g->checked = (gpu_text){"not checked against hardware"};
    free(text);
    return ok;
}

bool gpu_load(gpu *g, const char *name, ws_error *error) {
    if (load_built_in(g, name, error))
        return true;
    FILE *file = fopen(name, "re");
    if (!file)
        return strchr(name, '/') || strcasestr(name, ".ini") || strcasestr(name, ".config")
                   ? FAIL(error, "%s: %s", name, strerror(errno))
                   : false;
    *error = (ws_error){0};
    bool ok = load_file(g, name, file, error);
    fclose(file);
    return ok;
}

static uint32_t sm_version_of(const trace *t) {
    uint32_t version = t->device.sm_version;
    for (size_t i = 0; !version && i < t->launches.count; i++)
        version = t->launches.items[i].info.sm_version;
    return version;
}

// Chips of one kind have the same shared memory, and their versions are not always neighbours.
static uint64_t distance_from(const gpu *g, const ws_device *device, uint32_t version) {
    enum { OTHER_KIND = 1000 };
    uint64_t distance = MAX(version, g->sm_version) - MIN(version, g->sm_version);
    return distance + (device->smem_per_sm && device->smem_per_sm != g->sm.smem ? OTHER_KIND : 0);
}

// An RTX A1000 is no A100.
static bool names_device(const char *recorded, const char *device) {
    const char *found = recorded && *device ? strcasestr(recorded, device) : NULL;
    return found && !isdigit((unsigned char)found[strlen(device)]);
}

static bool load_nearest(gpu *g, const trace *t, gpu_text *reason, ws_error *error) {
    uint32_t version = sm_version_of(t);
    const char *nearest = USUAL_PRESET;
    uint64_t least_distance = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        if (!load_built_in(g, presets[i].name, error))
            return false;
        if (names_device(t->device.name, g->device.text)) {
            snprintf(reason->text, sizeof reason->text, "for the recorded %s", t->device.name);
            return true;
        }
        uint64_t distance = distance_from(g, &t->device, version);
        if (version && g->sm_version && distance < least_distance) {
            least_distance = distance;
            nearest = presets[i].name;
        }
    }
    if (version)
        snprintf(reason->text, sizeof reason->text, "%s the trace's sm_%u code",
                 least_distance ? "as the nearest to" : "for", version);
    else
        *reason = (gpu_text){"since the trace does not say what it ran on"};
    return load_built_in(g, nearest, error);
}

bool gpu_for_trace(gpu *g, const trace *t, gpu_text *reason, ws_error *error) {
    if (t->device.preset) {
        *reason = (gpu_text){"as the trace asks"};
        return load_built_in(g, t->device.preset, error);
    }
    return load_nearest(g, t, reason, error) &&
           (gpu_adapt(g, &t->device, reason, error) ||
            FAIL_IN(error, "the recorded GPU cannot be modelled, so choose one with --gpu"));
}

void gpu_list_presets(results *r) {
    static const column columns[] = {
        {"gpu", NULL, "", "For --gpu", COLUMN_TEXT, 0},
        {"summary", NULL, "", "What it stands for", COLUMN_TEXT, COLUMN_PROSE},
        {"checked", NULL, "", "What it was checked against", COLUMN_TEXT, COLUMN_PROSE},
    };
    table *t = results_add_table(r, "gpus", "GPUs");
    table_add_columns(t, columns, COUNT_OF(columns));
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        gpu g;
        ws_error error;
        if (!load_built_in(&g, presets[i].name, &error))
            continue;
        table_put_text(t, g.name.text);
        table_put_text(t, g.summary.text);
        table_put_text(t, g.checked.text);
    }
}
