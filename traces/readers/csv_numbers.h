// Whole numbers as spreadsheets and libraries of tables write them, and those that may be misread.
#pragma once

#include "traces/import/scan.h"

// Libraries of tables write whole numbers as 4.0 or 4.096e+03. An exponent beyond the digits shown
// means that a spreadsheet has rounded, and in 1.000 the point may separate thousands.
static inline bool scan_real(const char **at, uint64_t *number) {
    enum { SMALL_EXPONENT = 5 };
    const char *start = skip_blanks(*at), *rest = start + strspn(start, "0123456789");
    size_t decimals = *rest == '.' ? strspn(++rest, "0123456789") : 0;
    rest += decimals;
    uint64_t exponent = 0;
    bool has_exponent = (*rest | 0x20) == 'e' && rest[1] == '+';
    rest += has_exponent ? 2 : 0;
    if (has_exponent ? !scan_decimal(&rest, &exponent) : decimals == 3)
        return false;
    double real = strtod(start, NULL);
    if (!is_digit(*start) || !ends_field(rest) || exponent > MAX(decimals, SMALL_EXPONENT) ||
        real >= 0x1p53)
        return false;
    *number = (uint64_t)real;
    *at = rest;
    return (double)*number == real;
}

// In any form, up to the end of its field.
static inline bool scan_whole(const char **at, uint64_t *number) {
    const char *end = *at;
    if (!scan_number(&end, number) || !ends_field(end))
        return scan_real(at, number);
    *at = end;
    return true;
}

// Hexadecimal digits without their 0x would pass for a decimal number.
static inline bool looks_padded(const char *text) {
    return text[0] == '0' && is_digit(text[1]);
}

// Such as "140 123 456", which may be one address or three.
static inline bool looks_grouped(const char *text) {
    size_t digits = strspn(text, "0123456789");
    if (digits > 3 || !text[digits])
        return false;
    for (text += digits; *text == ' ' && strspn(text + 1, "0123456789") == 3;)
        text += 4;
    return !*text;
}
