#include "tracer/cuda/collect/source.h"

#include "base/demangle.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 8 << 20, LINES_SEARCHED = 4 };

char *source_text(const char *file) {
    struct stat about;
    bool plausible =
        stat(file, &about) == 0 && S_ISREG(about.st_mode) && about.st_size <= MAX_SOURCE_BYTES;
    FILE *in = plausible ? fopen(file, "re") : NULL;
    if (!in)
        return NULL;
    char *text = NEW(char, (size_t)about.st_size + 1);
    size_t bytes = fread(text, 1, (size_t)about.st_size, in);
    fclose(in);
    if (strlen(text) == bytes)
        return text;
    free(text);
    return NULL;
}

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    return length;
}

static bool is_name(const char *text, const char *name) {
    return *name && starts_with(text, name) && name_length(text) == strlen(name);
}

// A name, a comment or a single character.
static size_t token_length(const char *text) {
    if (starts_with(text, "//"))
        return strcspn(text, "\n");
    const char *comment_end = starts_with(text, "/*") ? strstr(text + 2, "*/") : NULL;
    return comment_end ? (size_t)(comment_end + 2 - text) : MAX(name_length(text), 1);
}

static const char *line_start(const char *text, int64_t line) {
    for (; line > 1 && *text; text++)
        line -= *text == '\n';
    return text;
}

// Such as "scale" for "void ns::scale<float>(float *)".
static char *bare_name(const char *kernel) {
    char *name = short_name(kernel, SIZE_MAX), *start = name;
    name[strcspn(name, "<")] = '\0';
    for (char *colon; (colon = strchr(start, ':'));)
        start = colon + 1;
    return memmove(name, start, strlen(start) + 1);
}

// Returns the place after the opening bracket of the last mention that starts by `end`.
static const char *find_parameter_list(const char *at, const char *end, const char *name) {
    const char *found = NULL;
    while (at < end) {
        bool is_kernel = is_name(at, name);
        at += token_length(at);
        const char *next = skip_space(at);
        if (is_kernel && *next == '(')
            found = next + 1;
    }
    return found;
}

// A parameter's name is the last word outside brackets and before any default, if a type precedes.
static const char *take_parameter(const char *at, text_list *names) {
    const char *name = NULL;
    int depth = 0, words = 0;
    for (bool in_default = false; *at && (depth || (*at != ',' && *at != ')'));
         at += token_length(at)) {
        depth += (strchr("([{<", *at) != NULL) - (strchr(")]}>", *at) != NULL);
        in_default |= *at == '=' && !depth;
        if (depth || in_default || !is_name_character(*at) || starts_with(at, "__restrict") ||
            is_name(at, "const"))
            continue;
        name = at;
        words++;
    }
    VECTOR_PUSH(*names, words > 1 ? text_format("%.*s", (int)name_length(name), name) : NULL);
    return at;
}

text_list source_parameter_names(const char *text, uint32_t line, const char *kernel) {
    text_list names = {0};
    char *name = bare_name(kernel);
    // Compilers point at the name or at the body's brace, which may be many parameters later.
    const char *end = line_start(text, (int64_t)line + 1), *at = NULL;
    for (int64_t back = LINES_SEARCHED; !at && back <= LINES_SEARCHED << 4; back *= 2)
        at = find_parameter_list(line_start(text, line - back), end, name);
    while (at) {
        at = take_parameter(at, &names);
        at = *at == ',' ? at + 1 : NULL;
    }
    free(name);
    return names;
}
