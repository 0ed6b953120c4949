#include "base/path.h"

#include "base/text.h"

#include <sys/stat.h>

char *path_join(const char *folder, const char *name) {
    while (starts_with(name, "./"))
        name += 2;
    if (strcmp(folder, ".") == 0 && strcmp(name, "-") != 0)
        return text_copy(name);
    bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
    return text_format("%s%s%s", folder, has_slash ? "" : "/", name);
}

char *path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? text_format("%.*s", (int)MAX(slash - path, 1), path) : text_copy(".");
}

static bool leads_to(const char *path, const struct stat *file) {
    struct stat found;
    return stat(path, &found) == 0 && found.st_dev == file->st_dev && found.st_ino == file->st_ino;
}

bool path_is_same_file(const char *path, const char *other) {
    struct stat file;
    return stat(other, &file) == 0 && leads_to(path, &file);
}

bool path_is_open_as(const char *path, int descriptor) {
    struct stat file;
    return fstat(descriptor, &file) == 0 && leads_to(path, &file);
}
