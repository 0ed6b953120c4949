// Numbers as users type and read them.
#pragma once

#include "base/error.h"

// The parsers take the whole text, apart from spaces around it. Their messages quote it and say
// what was expected; the caller adds the option or key with FAIL_IN.

// Decimal, or hexadecimal after 0x, from `least` to `most`.
bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count, ws_error *error);
// Bytes. Suffixes are binary, in either case: 4096, 32K, 32 kB, 1.5M, 256KiB.
bool parse_size(const char *text, uint64_t *bytes, ws_error *error);
// A share from 0 to 1, as 80% or 0.8.
bool parse_share(const char *text, double *share, ws_error *error);
// Any finite number.
bool parse_real(const char *text, double *real, ws_error *error);

// Returned by value, for use within one statement: printf("%s", number_grouped(n).text).
typedef struct {
    char text[40];
} number_text;

number_text number_plain(uint64_t count);            // 1234567
number_text number_grouped(uint64_t count);          // 1,234,567
number_text number_fixed(double real, int decimals); // -1,234.50
number_text number_percent(double ratio);            // 12.3%
number_text number_bytes(uint64_t bytes);            // 96 B, 32 KiB, 1.5 MiB
