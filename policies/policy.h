// A cache policy is one file in policies/caches/ that ends with REGISTER(policies, its_ws_policy).
// warpsight.h describes the hooks.
#pragma once

#include "base/choice.h"

module_list policy_list(void);

// A built-in policy, or the path of a shared object, with its parameters.
bool policy_parse(const char *text, choice *c, ws_error *error);

// `bound` is listed and chosen as a policy is, but no cache follows it: see
// analyzer/counts/bound.h.
enum { BOUND_MAY_BYPASS };
bool is_bound(const choice *policy); // false for NULL
