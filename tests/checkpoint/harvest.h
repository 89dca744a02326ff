/* What the checkpoint tests share. Includes support.h and cmocka. */
#ifndef TESTS_CHECKPOINT_HARVEST_H
#define TESTS_CHECKPOINT_HARVEST_H

#include "parts.h"
#include "support.h"

#define FIXTURE SOURCE_DIR "/tests/checkpoint/format1"
#define CORPUS SOURCE_DIR "/tests/checkpoint/corpus"

/* A test that starts in an empty folder of its own. */
#define TEST_IN_FOLDER(test) cmocka_unit_test_setup(test, enter_new_folder)
int enter_new_folder(void **state);

struct paths {
    const char *const *at;
    size_t count;
};

/* In order of their names. */
struct paths paths_matching(const char *pattern);

struct harvest {
    const struct outcome *outcome;
    struct paths checkpoints; /* oldest first; at least one */
};

/* Runs a job that must succeed, with checkpoints as often as it can take them, and keeps those
 * that it sees before Tern removes them. `setting` is one more variable, or nullptr. */
struct harvest harvest(const char *program, const char *const *args, int ranks,
                       const char *setting);

/* Restarts from a checkpoint or a directory of them, and asserts nothing. */
const struct outcome *restart(const char *program, const char *from, int ranks,
                              const char *setting);

/* The job succeeded without running its start callback, and printed this checksum. */
void assert_resumed_to(const struct outcome *outcome, const char *checksum);

#endif
