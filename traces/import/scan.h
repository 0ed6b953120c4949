// Fields of a line that ends with a NUL. Each function passes over blanks, then moves `*at` past
// what it has read. One that returns false leaves `*at` where it was.
#pragma once

#include "base/text.h"

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

static inline bool is_letter(char c) {
    return (unsigned char)((c | 0x20) - 'a') < 26;
}

static inline const char *skip_blanks(const char *text) {
    while (is_blank(*text))
        text++;
    return text;
}

static inline bool ends_field(const char *text) {
    return is_blank(*text) || !*text;
}

static inline bool scan_literal(const char **at, const char *literal) {
    const char *text = skip_blanks(*at);
    if (!starts_with(text, literal))
        return false;
    *at = text + strlen(literal);
    return true;
}

// Such as "warp =", and the blanks after it.
static inline bool scan_label(const char **at, const char *key, const char *separator) {
    const char *text = *at;
    if (!scan_literal(&text, key) || !scan_literal(&text, separator))
        return false;
    *at = skip_blanks(text);
    return true;
}

// Up to the next blank. Returns its start, and an empty field at the end of the line.
static inline const char *scan_field(const char **at) {
    const char *start = skip_blanks(*at), *end = start;
    while (!ends_field(end))
        end++;
    *at = end;
    return start;
}

enum { WORD_BYTES = 128 };

// Copies a field that starts with a letter, such as an opcode.
static inline bool scan_word(const char **at, char word[WORD_BYTES]) {
    const char *end = *at, *start = scan_field(&end);
    if (!is_letter(*start) || end - start >= WORD_BYTES)
        return false;
    *(char *)mempcpy(word, start, (size_t)(end - start)) = '\0';
    *at = end;
    return true;
}

ALWAYS_INLINE bool scan_decimal(const char **at, uint64_t *value) {
    const char *text = skip_blanks(*at);
    if (!is_digit(*text))
        return false;
    uint64_t sum = 0;
    for (; is_digit(*text); text++)
        if (__builtin_mul_overflow(sum, 10, &sum) || __builtin_add_overflow(sum, *text - '0', &sum))
            return false;
    *value = sum;
    *at = text;
    return true;
}

// A negative number wraps around, as addresses do.
ALWAYS_INLINE bool scan_signed(const char **at, uint64_t *value) {
    const char *text = skip_blanks(*at);
    uint64_t negative = *text == '-';
    text += negative;
    if (!scan_decimal(&text, value))
        return false;
    *value = (*value ^ -negative) + negative;
    *at = text;
    return true;
}

// One more than the value of a hexadecimal digit, and 0 for any other character.
static inline unsigned hex_rank(char c) {
    static const uint8_t ranks[256] = {
        ['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10, //
        ['A'] = 11, 12, 13, 14, 15, 16,              //
        ['a'] = 11, 12, 13, 14, 15, 16,
    };
    return ranks[(unsigned char)c];
}

static inline bool has_hex_prefix(const char *text) {
    return text[0] == '0' && (text[1] | 0x20) == 'x';
}

// With or without 0x.
ALWAYS_INLINE bool scan_hex(const char **at, uint64_t *value) {
    const char *text = skip_blanks(*at);
    if (has_hex_prefix(text))
        text += 2;
    const char *start = text;
    uint64_t sum = 0;
    for (unsigned rank; (rank = hex_rank(*text)); text++)
        sum = sum * 16 + rank - 1;
    size_t digits = (size_t)(text - start);
    if (UNLIKELY(!digits || (digits > 16 && digits - strspn(start, "0") > 16)))
        return false;
    *value = sum;
    *at = text;
    return true;
}

// Decimal, or hexadecimal after 0x.
static inline bool scan_number(const char **at, uint64_t *number) {
    return has_hex_prefix(skip_blanks(*at)) ? scan_hex(at, number) : scan_decimal(at, number);
}

// "x,y,z"
static inline bool scan_triple(const char **at, uint64_t triple[3]) {
    const char *text = *at;
    for (int i = 0; i < 3; i++)
        if ((i && !scan_literal(&text, ",")) || !scan_decimal(&text, &triple[i]))
            return false;
    *at = text;
    return true;
}

// The same for the size of a grid or a block.
static inline bool scan_dimensions(const char **at, uint32_t size[3]) {
    uint64_t triple[3];
    if (!scan_triple(at, triple) || (triple[0] | triple[1] | triple[2]) > UINT32_MAX)
        return false;
    for (int i = 0; i < 3; i++)
        size[i] = (uint32_t)triple[i];
    return true;
}
