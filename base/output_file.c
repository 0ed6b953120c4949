#include "base/output_file.h"

#include "base/path.h"
#include "base/scratch_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

struct output_file {
    char *name;   // as the user gave it
    char *target; // with links followed; NULL if it is to get a copy
    char *temporary;
    FILE *stream;
    mode_t mode;
    bool replaces;
};

static mode_t default_mode(void) {
    mode_t mask = umask(077);
    umask(mask);
    return 0666 & ~mask;
}

static bool inspect_target(output_file *file, const char *input, ws_error *error) {
    struct stat earlier;
    if (stat(file->name, &earlier) != 0) {
        if (errno != ENOENT || !*file->name)
            return FAIL(error, "%s", strerror(errno));
        file->target = text_copy(file->name);
        file->mode = default_mode();
        return true;
    }
    if (S_ISDIR(earlier.st_mode))
        return FAIL(error, "it is a folder");
    if (S_ISREG(earlier.st_mode) && input &&
        (path_is_open_as(file->name, STDIN_FILENO) || path_is_same_file(file->name, input)))
        return FAIL(error, "it is the input, which would be lost");
    if (access(file->name, W_OK) != 0)
        return FAIL(error, "%s", strerror(errno));
    file->replaces = S_ISREG(earlier.st_mode) && !path_is_open_as(file->name, STDOUT_FILENO);
    file->target = file->replaces ? realpath(file->name, NULL) : NULL;
    file->mode = earlier.st_mode & 0777;
    return true;
}

static bool create_temporary(output_file *file, ws_error *error) {
    char *folder = file->target ? path_folder(file->target) : NULL;
    file->temporary = folder ? scratch_file_create_in(folder, error) : scratch_file_create(error);
    free(folder);
    if (!file->temporary)
        return false;
    file->stream = fopen(file->temporary, "w+e");
    return file->stream || FAIL(error, "%s", strerror(errno));
}

static void release(output_file *file) {
    if (file->stream)
        fclose(file->stream);
    scratch_file_remove(file->temporary);
    free(file->target);
    free(file->name);
    free(file);
}

output_file *output_file_open(const char *path, const char *input, ws_error *error) {
    output_file *file = NEW(output_file, 1);
    file->name = text_copy(path);
    if (inspect_target(file, input, error) && create_temporary(file, error))
        return file;
    error_prefix(error, "cannot write %s", path);
    release(file);
    return NULL;
}

bool output_file_check(const char *path, const char *input, ws_error *error) {
    output_file *file = output_file_open(path, input, error);
    if (!file)
        return false;
    release(file);
    return true;
}

const char *output_file_path(const output_file *file) {
    return file->temporary;
}

FILE *output_file_stream(const output_file *file) {
    return file->stream;
}

static bool copy_to_device(const output_file *file) {
    FILE *device = fopen(file->name, "ae");
    if (!device)
        return false;
    char buffer[1 << 16];
    rewind(file->stream);
    for (size_t bytes; (bytes = fread(buffer, 1, sizeof buffer, file->stream));)
        fwrite(buffer, 1, bytes, device);
    bool ok = !ferror(file->stream) && !ferror(device);
    return fclose(device) == 0 && ok;
}

// Leaves the cause of a failure in errno.
static bool commit(const output_file *file) {
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return false;
    if (!file->target)
        return copy_to_device(file);
    chmod(file->temporary, file->mode); // some file systems have no modes, which does no harm
    // Waiting for the disk is worth it only where there is an earlier file to lose.
    if (file->replaces && fdatasync(fileno(file->stream)) != 0)
        return false;
    return rename(file->temporary, file->target) == 0;
}

bool output_file_finish(output_file *file, bool ok, ws_error *error) {
    if (!ok)
        error_rename(error, file->temporary, file->name);
    else if (!commit(file))
        ok = FAIL(error, "cannot write %s: %s", file->name, strerror(errno));
    release(file);
    return ok;
}
