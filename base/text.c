#include "base/text.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

static const char replacement[] = "\uFFFD";
static locale_t utf8_locale;

static void load_utf8_locale(void) {
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

typedef struct {
    size_t bytes, width;
    bool valid;
} character;

static character decode(const char *text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_utf8_locale);
    locale_t previous = uselocale(utf8_locale);
    wchar_t code = 0;
    size_t bytes = mbrtowc(&code, text, strnlen(text, 4), &(mbstate_t){0});
    int width = wcwidth(code);
    uselocale(previous);
    if (bytes > 4 || code > 0x10FFFF)
        return (character){1, 1, false};
    return (character){bytes, width < 0 ? 1 : (size_t)width, true};
}

ALWAYS_INLINE character first_character(const char *text) {
    return LIKELY((unsigned char)*text < 0x80) ? (character){1, 1, true} : decode(text);
}

char *text_as_utf8(const char *text) {
    char *copy = NEW(char, strlen(text) * strlen(replacement) + 1), *end = copy;
    while (*text) {
        character c = first_character(text);
        end = c.valid ? mempcpy(end, text, c.bytes) : stpcpy(end, replacement);
        text += c.bytes;
    }
    return reallocate(copy, (size_t)(end - copy) + 1, 1);
}

char *text_format_utf8(const char *format, va_list arguments) {
    char *bytes = NULL;
    char *text = text_as_utf8(vasprintf(&bytes, format, arguments) < 0 ? "" : bytes);
    free(bytes);
    return text;
}

void text_drop_controls(char *text) {
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = *c == '\t' ? ' ' : '?';
}

void text_print(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_utf8(format, arguments);
    va_end(arguments);
    text_drop_controls(text);
    if (*text && text_ends_with(format, "\n"))
        text[strlen(text) - 1] = '\n';
    fputs(text, out);
    free(text);
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (character c; *text; text += c.bytes) {
        c = first_character(text);
        width += c.width;
    }
    return width;
}

size_t text_bytes_within(const char *text, size_t width) {
    size_t bytes = 0;
    while (text[bytes]) {
        character c = first_character(text + bytes);
        if (c.width > width)
            break;
        width -= c.width;
        bytes += c.bytes;
    }
    return bytes;
}

char *text_elide(const char *text, size_t width) {
    size_t full = text_width(text), kept = width > 3 ? width - 3 : 0;
    if (full <= width)
        return text_copy(text);
    const char *slash = strchr(text, ' ') ? NULL : strrchr(text, '/');
    size_t name = slash ? text_width(slash) : 0;
    size_t tail = MAX(kept / 2, name <= kept ? name : 0);
    const char *end = text + text_bytes_within(text, full - tail);
    if (text_width(end) > tail) // the cut fell within a wide character
        end += first_character(end).bytes;
    return text_format("%.*s...%s", (int)text_bytes_within(text, kept - tail), text, end);
}

bool text_ends_with(const char *text, const char *end) {
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcasecmp(text + length - end_length, end) == 0;
}

void text_list_free(text_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

bool text_list_holds(const text_list *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}
