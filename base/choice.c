#include "base/choice.h"

#include "base/number.h"
#include "base/suggest.h"

size_t parameter_count(const ws_description *description) {
    size_t count = 0;
    while (count < WS_MAX_PARAMETERS && description->parameters[count].name)
        count++;
    return count;
}

static bool parse_whole_number(const ws_parameter *p, const char *text, uint64_t *number,
                               ws_error *error) {
    ws_error not_a_size;
    bool is_size = parse_size(text, number, &not_a_size);
    return parse_count(is_size ? number_plain(*number).text : text, p->least, p->most, number,
                       error);
}

static bool set_value(const ws_parameter *p, const char *text, double *value, char **pcs,
                      ws_error *error) {
    uint64_t number = 0;
    size_t position = 0, choices = 0;
    bool ok = true;
    switch (p->type) {
    case WS_WHOLE_NUMBER:
        ok = parse_whole_number(p, text, &number, error);
        *value = (double)number;
        break;
    case WS_SHARE:
        ok = parse_share(text, value, error);
        break;
    case WS_CHOICE:
        while (choices < COUNT_OF(p->choices) && p->choices[choices])
            choices++;
        ok = choose_name("value", text, p->choices, choices, &position, error);
        *value = (double)position;
        break;
    case WS_PCS:
        free(*pcs);
        *pcs = text_copy(text);
        break;
    }
    return ok || FAIL_IN(error, "%s", p->name);
}

static bool set_parameter(choice *c, char *assignment, ws_error *error) {
    const ws_description *description = c->module;
    size_t count = parameter_count(description), at = 0;
    if (!count)
        return FAIL(error, "%s takes no parameters", description->name);
    const char *key = strsep(&assignment, "=");
    if (!assignment)
        return FAIL(error, "'%s' is not of the form key=value", key);
    const char *names[WS_MAX_PARAMETERS];
    for (size_t i = 0; i < count; i++)
        names[i] = description->parameters[i].name;
    return choose_name("parameter", key + strspn(key, " "), names, count, &at, error) &&
           set_value(&description->parameters[at], assignment, &c->values[at], &c->pcs, error);
}

bool choice_configure(const void *module, const char *text, const char *parameters, choice *c,
                      ws_error *error) {
    const ws_description *description = module;
    *c = (choice){.text = text_copy(text), .module = module};
    bool ok = true;
    for (size_t i = 0; ok && i < parameter_count(description); i++) {
        const ws_parameter *p = &description->parameters[i];
        ok = set_value(p, p->initial ? p->initial : "", &c->values[i], &c->pcs, error);
    }
    char *copy = text_copy(parameters), *rest = copy;
    while (ok && rest)
        ok = set_parameter(c, strsep(&rest, ","), error);
    free(copy);
    return ok || FAIL_IN(error, "%s", text);
}

bool choice_parse(module_list list, const char *text, choice *c, ws_error *error) {
    *c = (choice){0};
    const char **names = NEW(const char *, list.count);
    for (size_t i = 0; i < list.count; i++)
        names[i] = ((const ws_description *)list.modules[i])->name;
    const char *colon = strchrnul(text, ':');
    char *name = text_format("%.*s", (int)(colon - text), text);
    size_t at = 0;
    bool ok = choose_name(list.kind, name, names, list.count, &at, error) &&
              choice_configure(list.modules[at], text, *colon ? colon + 1 : NULL, c, error);
    free(name);
    free(names);
    return ok;
}

void choice_free(choice *c) {
    free(c->text);
    free(c->pcs);
    *c = (choice){0};
}
