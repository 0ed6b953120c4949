// printf for scripts and pages. Every %s goes through an escaper, so no caller can forget to.
#pragma once

#include <stdarg.h>
#include <stdio.h>

typedef void text_escaper(FILE *out, const char *text);

// Knows %s, %d, %zu, %%, and %g and %f with a precision.
void template_print(FILE *out, text_escaper *escape, const char *format, va_list arguments);
