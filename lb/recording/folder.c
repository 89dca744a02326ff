/* Finds one file for each rank in a folder, and the phases that they have in common. */
#include "lb/recording/file.h"

#include "lb/placement.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

static size_t without_suffix(const char *name, size_t length, const char *suffix) {
    const size_t size = strlen(suffix);
    return length >= size && strncasecmp(name + length - size, suffix, size) == 0 ? length - size
                                                                                  : length;
}

/* The length of "STEM." in STEM.RANK.json[.br], or 0 for any other name and for hidden files. */
static size_t stem_length(const char *name) {
    const size_t whole = without_suffix(name, strlen(name), ".br");
    const size_t end = without_suffix(name, whole, ".json");
    size_t start = end;
    while (start > 0 && name[start - 1] >= '0' && name[start - 1] <= '9')
        start--;
    return name[0] != '.' && end < whole && start > 0 && start < end && name[start - 1] == '.'
               ? start
               : 0;
}

static int is_load_data(const struct dirent *entry) {
    return stem_length(entry->d_name) > 0;
}

static bool add_file(lb_recording *recording, const char *name, const char *first,
                     lb_error *error) {
    const size_t stem = stem_length(name);
    if (stem != stem_length(first) || strncasecmp(name, first, stem) != 0)
        return lb_fail(error, "%s holds more than one recording (%s and %s); give each a folder",
                       recording->directory, first, name);
    lb_file *file = &recording->files[recording->file_count];
    const char *slash = recording->directory[strlen(recording->directory) - 1] == '/' ? "" : "/";
    if (asprintf(&file->path, "%s%s%s", recording->directory, slash, name) < 0)
        return lb_fail(error, "out of memory");
    recording->file_count++;
    file->rank = strtoll(name + stem, nullptr, 10);
    if (file->rank >= LB_MAX_RANKS)
        return lb_fail(error, "%s: ranks go up to %d", file->path, LB_MAX_RANKS - 1);
    return lb_file_read(file, error);
}

static bool read_files(lb_recording *recording, lb_error *error) {
    struct dirent **names = nullptr;
    const int count = scandir(recording->directory, &names, is_load_data, versionsort);
    if (count < 0)
        return lb_fail(error, "cannot read the folder '%s': %s", recording->directory,
                       strerror(errno));
    recording->files = lb_zeroed_array((size_t)count, sizeof *recording->files);
    bool ok = recording->files != nullptr;
    if (!ok)
        lb_fail(error, "out of memory");
    for (int i = 0; ok && i < count; i++)
        ok = add_file(recording, names[i]->d_name, names[0]->d_name, error);
    for (int i = 0; i < count; i++)
        free(names[i]);
    free(names);
    if (count == 0)
        return lb_fail(error, "%s holds no files named STEM.RANK.json or STEM.RANK.json.br",
                       recording->directory);
    return ok;
}

static int by_rank(const void *first, const void *second) {
    const lb_file *a = first;
    const lb_file *b = second;
    return a->rank != b->rank ? (int)(a->rank - b->rank) : strcmp(a->path, b->path);
}

static bool check_ranks(const lb_recording *recording, lb_error *error) {
    const lb_file *files = recording->files;
    const int64_t count = (int64_t)recording->file_count;
    for (int64_t r = 0; r < count; r++) {
        if (r > 0 && files[r].rank < r)
            return lb_fail(error, "%s and %s are both for rank %" PRId64, files[r - 1].path,
                           files[r].path, files[r].rank);
        if (files[r].rank_count != files[0].rank_count)
            return lb_fail(error, "%s is from another run than %s; remove the older files",
                           files[r].path, files[0].path);
        if (files[r].rank > r || (r == count - 1 && files[r].rank_count > count))
            return lb_fail(error, "%s has no file for rank %" PRId64, recording->directory,
                           files[r].rank > r ? r : count);
    }
    return true;
}

static int rising(const void *first, const void *second) {
    const int64_t a = *(const int64_t *)first;
    const int64_t b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static bool in_every_file(const lb_recording *recording, int64_t phase) {
    for (size_t r = 0; r < recording->file_count; r++)
        if (!lb_file_phase(&recording->files[r], phase))
            return false;
    return true;
}

static bool list_phases(lb_recording *recording, lb_error *error) {
    size_t count = 0;
    for (size_t r = 0; r < recording->file_count; r++)
        count += recording->files[r].phase_count;
    int64_t *ids = recording->phases = lb_array(count, sizeof *ids);
    if (!ids)
        return lb_fail(error, "out of memory");
    count = 0;
    for (size_t r = 0; r < recording->file_count; r++)
        for (size_t i = 0; i < recording->files[r].phase_count; i++)
            ids[count++] = recording->files[r].phases[i].id;
    qsort(ids, count, sizeof *ids, rising);
    for (size_t i = 0; i < count; i++)
        if ((i + 1 == count || ids[i] != ids[i + 1]) && in_every_file(recording, ids[i]))
            ids[recording->phase_count++] = ids[i];
    return recording->phase_count > 0 ||
           lb_fail(error, "%s has no phase that all of its files recorded", recording->directory);
}

static bool read_folder(lb_recording *recording, lb_error *error) {
    if (!read_files(recording, error))
        return false;
    qsort(recording->files, recording->file_count, sizeof *recording->files, by_rank);
    return check_ranks(recording, error) && list_phases(recording, error);
}

lb_recording *lb_recording_read(const char *directory, lb_error *error) {
    lb_recording *recording = calloc(1, sizeof *recording);
    if (recording)
        recording->directory = strdup(directory);
    if (!recording || !recording->directory)
        lb_fail(error, "out of memory");
    else if (read_folder(recording, error))
        return recording;
    lb_recording_free(recording);
    return nullptr;
}

void lb_recording_free(lb_recording *recording) {
    if (!recording)
        return;
    for (size_t r = 0; r < recording->file_count; r++)
        lb_file_free(&recording->files[r]);
    free(recording->files);
    free(recording->phases);
    free(recording->directory);
    free(recording);
}

const int64_t *lb_recording_phases(const lb_recording *recording, size_t *count) {
    *count = recording->phase_count;
    return recording->phases;
}
