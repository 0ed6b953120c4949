// A GPGPU-Sim 4.x or Accel-Sim gpgpusim.config, read as a preset.
#pragma once

#include "analyzer/gpu/gpu.h"

// It supplies what a configuration does not say.
#define GPGPUSIM_PRESET "accelsim-qv100"

bool is_gpgpusim_config(const char *text);
// Changes `g`, which holds GPGPUSIM_PRESET, and names in g->checked what is not modelled.
// The text is cut into words in place.
bool gpgpusim_config_load(gpu *g, const char *path, char *text, ws_error *error);
