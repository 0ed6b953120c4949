#include "policies/policy.h"

#include <dlfcn.h>

DECLARE_REGISTRY(policies);

module_list policy_list(void) {
    return MODULE_LIST("policy", policies);
}

// The library stays loaded until the process ends.
static const ws_policy *load_policy(const char *path, ws_error *error) {
    // Without a slash, dlopen would search the system's folders and not this one.
    char *explicit_path = text_format("%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(explicit_path, RTLD_NOW);
    free(explicit_path);
    const ws_policy *policy = library ? dlsym(library, "warpsight_policy") : NULL;
    if (!policy)
        error_set(error, "cannot load a policy: %s", dlerror());
    return policy;
}

bool policy_parse(const char *text, choice *c, ws_error *error) {
    const char *colon = strchrnul(text, ':');
    char *name = text_format("%.*s", (int)(colon - text), text);
    *c = (choice){0};
    bool ok = false;
    if (strpbrk(name, "/.")) {
        const ws_policy *policy = load_policy(name, error);
        ok = policy && choice_configure(policy, text, *colon ? colon + 1 : NULL, c, error);
    } else {
        ok = choice_parse(policy_list(), text, c, error);
    }
    free(name);
    return ok;
}
