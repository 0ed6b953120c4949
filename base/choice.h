// A self-describing module as the user names it: NAME[:key=value,...].
#pragma once

#include "base/memory.h"
#include "base/registry.h"

// The modules of one kind. Each is a struct that starts with its ws_description.
typedef struct {
    const char *kind; // such as "policy"
    const void *const *modules;
    size_t count;
} module_list;

#define MODULE_LIST(kind, list) ((module_list){kind, list##_first, REGISTRY_COUNT(list)})

typedef struct {
    char *text; // as it was written
    const void *module;
    double values[WS_MAX_PARAMETERS];
    char *pcs; // the value of the WS_PCS parameter; NULL if the module has none
} choice;

// Free the choice whether these succeed or not.
bool choice_parse(module_list list, const char *text, choice *c, ws_error *error);
// For a module that is in no list. `parameters` is NULL, or the part of `text` after the colon.
bool choice_configure(const void *module, const char *text, const char *parameters, choice *c,
                      ws_error *error);
void choice_free(choice *c);

size_t parameter_count(const ws_description *description);
