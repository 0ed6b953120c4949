// The source files that a kernel's line table names.
#pragma once

#include "base/text.h"

// NULL unless it is a readable text file of a plausible size.
char *source_text(const char *file);

// The parameter names in the definition of `kernel`, which starts near `line`. An unnamed one is
// NULL. Empty if no such definition is there.
text_list source_parameter_names(const char *text, uint32_t line, const char *kernel);
