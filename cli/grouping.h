// The --by option. Its input is a `grouping`.
#pragma once

#include <argp.h>

extern const struct argp grouping_argp;
