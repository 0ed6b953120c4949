#include "base/demangle.h"

#include "base/text.h"

#include <ctype.h>

char *cxa_demangle(const char *name, char *buffer, size_t *size,
                   int *status) __asm__("__cxa_demangle");

char *demangle(const char *name) {
    // Without the prefix test, a kernel named "f" would become "float".
    char *plain = starts_with(name, "_Z") ? cxa_demangle(name, NULL, NULL, NULL) : NULL;
    return plain ? plain : text_copy(name);
}

static void remove_all(char *name, const char *part) {
    size_t length = strlen(part);
    while ((name = strstr(name, part)))
        memmove(name, name + length, strlen(name + length) + 1);
}

static void remove_arguments(char *name) {
    int depth = 0;
    for (size_t i = text_ends_with(name, ")") ? strlen(name) : 0; i-- > 1;) {
        depth += (name[i] == ')') - (name[i] == '(');
        if (depth == 0) {
            // A bracket after a space is a remark, such as "sort (second pass)".
            name[i] = name[i - 1] == ' ' ? '(' : 0;
            return;
        }
    }
}

// Turns what lies within template lists more than `kept` deep into "<>".
static char *fold_templates(const char *name, int kept) {
    char *folded = NEW(char, strlen(name) + 1), *end = folded;
    for (int depth = 0; *name; name++) {
        depth -= *name == '>' && depth > 0;
        if (depth <= kept && !(name[0] == ' ' && name[1] == '>'))
            *end++ = *name;
        depth += *name == '<';
    }
    return folded;
}

static void remove_namespaces(char *name) {
    for (char *colons; (colons = strstr(name, "::"));) {
        char *start = colons;
        while (start > name && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
            start--;
        if (start == colons)
            name = colons + 2;
        else
            memmove(start, colons + 2, strlen(colons + 2) + 1);
    }
}

static char *fit_templates(const char *name, size_t width) {
    static const char cut[] = "...>";
    char *folded = text_copy(name);
    for (int kept = 3; kept >= 1 && text_width(folded) > width; kept--) {
        free(folded);
        folded = fold_templates(name, kept);
    }
    if (text_width(folded) <= width)
        return folded;
    // The first template arguments are often what tells a kernel from its siblings.
    size_t room = text_bytes_within(folded, width - MIN(width, strlen(cut)));
    char *fitted = strcspn(folded, "<") + 1 < room && text_ends_with(folded, ">")
                       ? text_format("%.*s%s", (int)room, folded, cut)
                       : fold_templates(name, 0);
    free(folded);
    return fitted;
}

char *short_name(const char *name, size_t width) {
    char *plain = demangle(name), *whole = text_as_utf8(plain);
    remove_all(whole, "(anonymous namespace)::");
    remove_arguments(whole);
    char *start = whole + (starts_with(whole, "void ") ? strlen("void ") : 0);
    if (text_width(start) > width)
        remove_namespaces(start);
    char *folded = fit_templates(start, width);
    char *fitted = text_elide(folded, width);
    free(folded);
    free(whole);
    free(plain);
    return fitted;
}

static int by_text_then_position(const void *left, const void *right, void *context) {
    const char *const *texts = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = texts[a] == texts[b] ? 0 : strcmp(texts[a], texts[b]);
    return order ? order : ORDER_OF(a, b);
}

// Numbers the look-alikes among `distinct`, which holds one position for each different name.
static void number_look_alikes(const char *const *names, char **shown, size_t *distinct,
                               size_t count, size_t width) {
    qsort_r(distinct, count, sizeof *distinct, by_text_then_position, shown);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(shown[distinct[end]], shown[distinct[first]]) == 0)
            end++;
        for (size_t i = first; i < end && end - first > 1; i++) {
            char *number = text_format(" #%zu", i - first + 1);
            char *name = short_name(names[distinct[i]], width - MIN(width, strlen(number)));
            free(shown[distinct[i]]);
            shown[distinct[i]] = text_format("%s%s", name, number);
            free(name);
            free(number);
        }
    }
}

char **short_names(const char *const *names, size_t count, size_t width) {
    char **shown = NEW(char *, count);
    size_t *order = NEW(size_t, count), *distinct = NEW(size_t, count), distinct_count = 0;
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_text_then_position, (void *)names);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(names[order[i]], names[order[i - 1]]) != 0) {
            shown[order[i]] = short_name(names[order[i]], width);
            distinct[distinct_count++] = order[i];
        }
    }
    number_look_alikes(names, shown, distinct, distinct_count, width);
    for (size_t i = 1; i < count; i++)
        if (!shown[order[i]])
            shown[order[i]] = text_copy(shown[order[i - 1]]);
    free(distinct);
    free(order);
    return shown;
}
