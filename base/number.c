#include "base/number.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const char size_prefixes[] = "KMGTPE";

bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count,
                 ws_error *error) {
    const char *digits = skip_space(text);
    char *end;
    errno = 0;
    uint64_t value = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*digits) || *skip_space(end))
        return FAIL(error, "'%s' is not a whole number of 0 or more", text);
    if (errno == ERANGE || value > most)
        return FAIL(error, "%s is too large: the most is %" PRIu64, text, most);
    if (value < least)
        return FAIL(error, "%s is too small: the least is %" PRIu64, text, least);
    *count = value;
    return true;
}

// Returns what follows the finite number that `text` starts with, or NULL if there is none.
static const char *read_real(const char *text, double *real) {
    char *end;
    *real = strtod(text, &end);
    return end == text || !isfinite(*real) ? NULL : skip_space(end);
}

bool parse_real(const char *text, double *real, ws_error *error) {
    const char *rest = read_real(text, real);
    return (rest && !*rest) || FAIL(error, "'%s' is not a number", text);
}

bool parse_size(const char *text, uint64_t *bytes, ws_error *error) {
    double size;
    const char *rest = read_real(text, &size);
    const char *prefix = rest && *rest ? strchr(size_prefixes, toupper(*rest)) : NULL;
    if (prefix) {
        size = ldexp(size, 10 * (int)(prefix - size_prefixes + 1));
        rest += strncasecmp(rest + 1, "i", 1) == 0 ? 2 : 1;
    }
    if (!rest || size < 0 || *skip_space(rest + (toupper(*rest) == 'B')))
        return FAIL(error, "'%s' is not a size, such as 4096, 32K or 1.5M", text);
    if (size > 0x1p53)
        return FAIL(error, "%s is too large a size", text);
    if (size != floor(size))
        return FAIL(error, "%s is not a whole number of bytes", text);
    *bytes = (uint64_t)size;
    return true;
}

bool parse_share(const char *text, double *share, ws_error *error) {
    const char *rest = read_real(text, share);
    if (rest && *rest == '%') {
        *share /= 100;
        rest = skip_space(rest + 1);
    }
    if (!rest || *rest || *share < 0 || *share > 1)
        return FAIL(error, "'%s' is not a share from 0%% to 100%%, such as 80%% or 0.8", text);
    return true;
}

// By hand, since printf would take most of the time of a long CSV table.
number_text number_plain(uint64_t count) {
    number_text number = {0};
    size_t digits = 1;
    for (uint64_t rest = count; rest >= 10; rest /= 10)
        digits++;
    for (; digits-- > 0; count /= 10)
        number.text[digits] = (char)('0' + count % 10);
    return number;
}

static number_text group_thousands(number_text number) {
    char *start = number.text + (number.text[0] == '-');
    for (size_t digits = strspn(start, "0123456789"); digits > 3;) {
        digits -= 3;
        memmove(start + digits + 1, start + digits, strlen(start + digits) + 1);
        start[digits] = ',';
    }
    return number;
}

number_text number_grouped(uint64_t count) {
    return group_thousands(number_plain(count));
}

number_text number_fixed(double real, int decimals) {
    number_text number;
    snprintf(number.text, sizeof number.text, fabs(real) < 1e18 ? "%.*f" : "%.*e", MIN(decimals, 9),
             real);
    return group_thousands(number);
}

number_text number_percent(double ratio) {
    number_text number = number_fixed(100 * ratio, 1);
    memcpy(strchr(number.text, 0), "%", sizeof "%");
    return number;
}

number_text number_bytes(uint64_t bytes) {
    number_text number;
    int steps = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;
    double size = ldexp((double)bytes, -10 * steps);
    if (steps == 0)
        snprintf(number.text, sizeof number.text, "%" PRIu64 " B", bytes);
    else
        snprintf(number.text, sizeof number.text, "%.*g %ciB", size < 999 ? 3 : 4, size,
                 size_prefixes[steps - 1]);
    return number;
}
