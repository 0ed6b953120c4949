// Which analyses a report runs, and on which launches.
#pragma once

#include "cli/study.h"

// Adds every table that the page shows to the results of an open study.
bool report_analyses(study *s, ws_error *error);
