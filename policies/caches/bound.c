#include "policies/policy.h"

static const ws_policy bound = {
    .description = {"bound",
                    "No policy: a lower bound on the L1 load misses of any policy in these sets "
                    "and ways",
                    {[BOUND_MAY_BYPASS] = {"bypass", "no",
                                           "Whether policies may decline to allocate",
                                           .type = WS_CHOICE, .choices = {"no", "yes"}}}},
};
REGISTER(policies, bound);

bool is_bound(const choice *policy) {
    return policy && policy->module == &bound;
}
