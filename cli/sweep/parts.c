#include "cli/sweep/parts.h"

#include "base/hash.h"
#include "base/text.h"
#include "traces/import/volume.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define PART_SUFFIX ".sweep-part"

char *parts_open(const char *output, ws_error *error) {
    char *folder = text_format("%s.parts", output);
    if (mkdir(folder, ACCESSPERMS) == 0 || errno == EEXIST)
        return folder;
    error_set(error, "%s: %s", folder, strerror(errno));
    free(folder);
    return NULL;
}

// A writer that was killed may have left its scratch file too.
void parts_remove(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (text_ends_with(entry->d_name, PART_SUFFIX) || strstr(entry->d_name, ".warpsight-"))
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    rmdir(folder);
}

static uint64_t mix(uint64_t hash, uint64_t number) {
    hash = (hash ^ number) * GOLDEN_RATIO;
    return hash ^ hash >> 32;
}

static uint64_t mix_text(uint64_t hash, const char *text) {
    for (const char *at = text; at && *at; at++)
        hash = mix(hash, (unsigned char)*at);
    return mix(hash, text ? 0 : UINT64_MAX);
}

// A name, and its size and time if it is a file.
static uint64_t mix_file(uint64_t hash, const char *name) {
    struct stat file;
    if (name && stat(name, &file) == 0 && S_ISREG(file.st_mode)) {
        hash = mix(hash, (uint64_t)file.st_size);
        hash = mix(mix(hash, (uint64_t)file.st_mtim.tv_sec), (uint64_t)file.st_mtim.tv_nsec);
    }
    return mix_text(hash, name);
}

// A folder or a list of kernels stands for the files in that folder.
static uint64_t mix_folder(uint64_t hash, const char *folder) {
    text_list names = {0};
    ws_error reported_on_opening;
    volume_list(&(volume){0}, folder, &names, &reported_on_opening);
    for (size_t i = 0; i < names.count; i++) {
        char *path = path_join(folder, names.items[i]);
        if (!strstr(names.items[i], ".h5"))
            hash = mix_file(hash, path);
        free(path);
    }
    text_list_free(&names);
    return hash;
}

// A rebuild may change a policy. By content, since each rank may have a copy of its own.
static uint64_t program_stamp(void) {
    static uint64_t hash;
    FILE *program = hash ? NULL : fopen("/proc/self/exe", "re");
    if (!program)
        return hash;
    uint64_t words[BUFSIZ];
    for (size_t count; (count = fread(words, sizeof *words, COUNT_OF(words), program));)
        for (size_t i = 0; i < count; i++)
            hash = mix(hash, words[i]);
    fclose(program);
    return hash;
}

uint64_t trace_stamp(const char *path) {
    struct stat file;
    if (strcmp(path, "-") == 0 || stat(path, &file) != 0 ||
        !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)))
        return 0;
    uint64_t hash = mix_file(program_stamp(), path);
    if (S_ISDIR(file.st_mode) || strstr(basename(path), "kernelslist")) {
        char *folder = S_ISDIR(file.st_mode) ? text_copy(path) : path_folder(path);
        hash = mix_folder(hash, folder);
        free(folder);
    }
    return hash | 1;
}

// A policy may be a shared object.
static uint64_t mix_policy(uint64_t hash, const choice *policy) {
    const char *text = policy ? policy->text : "";
    char *name = text_format("%.*s", (int)strcspn(text, ":"), text);
    hash = mix_file(mix_text(hash, text), name);
    free(name);
    return hash;
}

char *part_path(const char *folder, const sweep_plan *plan, const sweep_job *job, uint64_t stamp) {
    char *text = sweep_job_text(job);
    const char *texts[] = {text, plan->selection.kernel, plan->selection.launches,
                           plan->input.format};
    const uint64_t flags[] = {plan->by, job->model.cold, job->model.keep_l1,
                              plan->input.skip_missing};
    uint64_t hash = mix_file(stamp, job->model.gpu);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        hash = mix(hash, flags[i]);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = mix_text(hash, texts[i]);
    for (size_t i = 0; i < plan->pairs.count; i++)
        hash = mix_policy(mix_policy(hash, plan->pairs.items[i].l1), plan->pairs.items[i].l2);
    free(text);
    return text_format("%s/%016" PRIx64 PART_SUFFIX, folder, hash);
}
