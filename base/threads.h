#pragma once

// Call this first, so that programs that we start do not inherit our OpenMP settings.
void threads_restore_environment(void);
