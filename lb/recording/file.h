/* One rank's file, reduced to what planning needs. */
#ifndef LB_RECORDING_FILE_H
#define LB_RECORDING_FILE_H

#include "lb/recording.h"

#include <jansson.h>

/* Stands for a number that the file does not give. */
#define LB_ABSENT (-1)

/* By `id`, or by `seq_id` within a collection. */
typedef struct lb_entity {
    int64_t id, seq_id, collection;
} lb_entity;

typedef struct lb_task {
    lb_entity entity;
    tern_lb_object object;
} lb_task;

typedef struct lb_communication {
    lb_entity from, to;
    double bytes, messages;
} lb_communication;

typedef struct lb_phase {
    int64_t id;
    tern_lb_rank rank; /* its host is any number that the ranks of a host share, or LB_ABSENT */
    lb_task *tasks;
    lb_communication *communications;
    size_t task_count, communication_count;
} lb_phase;

/* Phases, from `first` to `last` inclusive, that the file mentions but does not spell out. */
typedef struct lb_omission {
    int64_t first, last;
    bool repeats; /* the one before, rather than being empty */
} lb_omission;

typedef struct lb_file {
    char *path;
    int64_t rank;
    int64_t rank_count; /* of the run that wrote it, or LB_ABSENT */
    int32_t host;
    lb_phase *phases; /* by rising id */
    lb_omission *omissions;
    size_t phase_count, omission_count;
} lb_file;

struct lb_recording {
    char *directory;
    lb_file *files; /* by rank */
    int64_t *phases;
    size_t file_count, phase_count;
};

/* Plain or brotli. nullptr on failure. */
json_t *lb_load_json(const char *path, lb_error *error);

/* `file` has its path, and the rank in its name. It can be freed whether or not this succeeds. */
bool lb_file_read(lb_file *file, lb_error *error);
void lb_file_free(lb_file *file);

/* nullptr if the file does not account for the phase. */
const lb_phase *lb_file_phase(const lb_file *file, int64_t id);

#endif
