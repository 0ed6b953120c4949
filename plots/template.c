#include "plots/template.h"

#include <string.h>

void template_print(FILE *out, text_escaper *escape, const char *format, va_list arguments) {
    for (const char *mark; (mark = strchr(format, '%'));) {
        fwrite(format, 1, (size_t)(mark - format), out);
        format = strpbrk(mark + 1, "%sdufg") + 1;
        char conversion[8] = {0};
        memcpy(conversion, mark, (size_t)(format - mark));
        if (format[-1] == '%')
            fputc('%', out);
        else if (format[-1] == 's')
            escape(out, va_arg(arguments, const char *));
        else if (format[-1] == 'd')
            fprintf(out, "%d", va_arg(arguments, int));
        else if (format[-1] == 'u')
            fprintf(out, "%zu", va_arg(arguments, size_t));
        else
            fprintf(out, conversion, va_arg(arguments, double));
    }
    fputs(format, out);
}
