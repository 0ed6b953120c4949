#include "traces/selection.h"

#include "base/demangle.h"
#include "base/number.h"

#include <regex.h>

static bool parse_range(char *text, uint64_t least, number_range *range, ws_error *error) {
    *range = (number_range){least, UINT64_MAX};
    char *last = strchr(text, '-');
    if (last)
        *last++ = '\0';
    else
        last = text;
    if ((*text || !*last) && !parse_count(text, least, UINT64_MAX, &range->first, error))
        return false;
    return !*last || parse_count(last, range->first, UINT64_MAX, &range->last, error);
}

bool range_list_parse(const char *text, uint64_t least, range_list *ranges, ws_error *error) {
    char *copy = text_copy(text), *rest = copy;
    bool ok = true;
    while (ok && rest) {
        number_range range;
        ok = parse_range(strsep(&rest, ","), least, &range, error);
        VECTOR_PUSH(*ranges, range);
    }
    free(copy);
    return ok || FAIL_IN(error, "'%s' is not a range such as 3, 2-5, 4- or 1,7-9", text);
}

bool range_list_holds(const range_list *ranges, uint64_t number) {
    for (size_t i = 0; i < ranges->count; i++)
        if (number >= ranges->items[i].first && number <= ranges->items[i].last)
            return true;
    return !ranges->count;
}

typedef struct {
    regex_t pattern;
    range_list launches;
} filter;

static bool filter_compile(filter *f, const selection *wanted, ws_error *error) {
    *f = (filter){0};
    if (wanted->launches && !range_list_parse(wanted->launches, 1, &f->launches, error))
        return FAIL_IN(error, "--launch");
    int status =
        wanted->kernel ? regcomp(&f->pattern, wanted->kernel, REG_EXTENDED | REG_NOSUB) : 0;
    if (!status)
        return true;
    char reason[200];
    regerror(status, &f->pattern, reason, sizeof reason);
    return FAIL(error, "--kernel: '%s' is not a regular expression: %s", wanted->kernel, reason);
}

static void filter_free(filter *f) {
    regfree(&f->pattern);
    free(f->launches.items);
}

bool selection_check(const selection *wanted, ws_error *error) {
    filter f;
    bool ok = filter_compile(&f, wanted, error);
    filter_free(&f);
    return ok;
}

// A name that is pasted in full matches too, whatever its brackets and stars would mean.
static bool name_matches(const filter *f, const char *text, const char *name) {
    if (!text)
        return true;
    char *plain = demangle(name);
    bool matches = regexec(&f->pattern, name, 0, NULL, 0) == 0 ||
                   regexec(&f->pattern, plain, 0, NULL, 0) == 0 || strcmp(plain, text) == 0;
    free(plain);
    return matches;
}

bool selection_wants_kernel(const selection *wanted, const char *name) {
    filter f;
    ws_error error;
    bool matches = filter_compile(&f, wanted, &error) && name_matches(&f, wanted->kernel, name);
    filter_free(&f);
    return matches;
}

static size_t mark_launches(const filter *f, const selection *wanted, const trace *t,
                            bool *chosen) {
    bool *kernels = NEW(bool, t->kernels.count + 1);
    for (size_t i = 0; i < t->kernels.count; i++)
        kernels[i] = name_matches(f, wanted->kernel, t->kernels.items[i].name);
    size_t count = 0;
    for (size_t i = 0; i < t->launches.count; i++) {
        chosen[i] =
            kernels[t->launches.items[i].info.kernel] && range_list_holds(&f->launches, i + 1);
        count += chosen[i];
    }
    free(kernels);
    return count;
}

bool *selection_resolve(const selection *wanted, const trace *t, ws_error *error) {
    filter f;
    bool *chosen = NEW(bool, t->launches.count + 1);
    bool ok = filter_compile(&f, wanted, error);
    if (ok && !mark_launches(&f, wanted, t, chosen) && (wanted->kernel || wanted->launches))
        ok = FAIL(error, "%s: no launch matches%s%s%s%s; it has %zu, which `warpsight info` lists",
                  t->name, wanted->kernel ? " --kernel " : "", wanted->kernel ? wanted->kernel : "",
                  wanted->launches ? " --launch " : "", wanted->launches ? wanted->launches : "",
                  t->launches.count);
    filter_free(&f);
    if (ok)
        return chosen;
    free(chosen);
    return NULL;
}
