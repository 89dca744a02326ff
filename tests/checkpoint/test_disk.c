/* The checkpoint directory and tern_output's files, through signals, damage and a full disk. */
#include "harvest.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRIBE "checkpoint-scribe"
#define KEEP "--tern-checkpoint-dir=saved"
#define RESUME "--tern-restart=saved"
#define OFTEN "--tern-checkpoint=0.002"
#define NEVER "--tern-checkpoint=off"

enum { SCRIBES = 4, STEPS = 100, TERMINATED = 143 };

/* Each record is there once, and each object's are in order. */
static void assert_whole_output(const struct outcome *o) {
    assert_succeeded(o);
    assert_printed(o, "finished");
    const char *counting = "";
    for (int step = 0; step < STEPS; step++)
        counting = text_of("%s%d\n", counting, step);
    long next[SCRIBES] = {};
    for (char *line = (char *)read_text("shared"); *line; line++) {
        const long index = strtol(line, &line, 10);
        assert_in_range(index, 0, SCRIBES - 1);
        assert_int_equal(strtol(line, &line, 10), next[index]++);
        assert_int_equal(*line, '\n');
    }
    for (int index = 0; index < SCRIBES; index++) {
        assert_int_equal(next[index], STEPS);
        assert_string_equal(read_text(text_of("own %%s %d", index)), counting);
    }
    assert_string_equal(read_text("late"), "xxxx");
}

static const struct outcome *assert_resumes(int ranks) {
    const struct outcome *o = restart(SCRIBE, "saved", ranks, nullptr);
    assert_whole_output(o);
    assert_outcome(o, !strstr(o->out, "started"));
    return o;
}

static void save_at(int step, bool resume) {
    const struct outcome *o =
        RUN(.program = SCRIBE, .ranks = 2, .args = LIST(KEEP, NEVER, resume ? RESUME : nullptr),
            .env = LIST(text_of("TERM_AT=%d", step)));
    assert_status(o, TERMINATED);
    assert_complained(o, "tern: saved on SIGTERM; go on with --tern-restart=/");
    assert_outcome(o, !strstr(o->out, "finished"));
}

static void output_needs_no_checkpoints(void **) {
    assert_int_equal(symlink(scratch_file("old", "from an earlier job\n"), "shared"), 0);
    assert_whole_output(RUN(.program = SCRIBE, .ranks = 3, .env = LIST("TERN_CHAOS=4")));
}

static void output_is_written_once_across_kills(void **) {
    save_at(5, false);
    for (int step = 50, ranks = 3; step < STEPS; step += 24, ranks--) {
        const struct outcome *o =
            RUN(.program = SCRIBE, .ranks = ranks, .args = LIST(KEEP, RESUME, OFTEN),
                .env = LIST(text_of("KILL_AT=%d", step), text_of("TERN_CHAOS=%d", step)));
        assert_outcome(o, o->status != 0 && !strstr(o->out, "finished"));
    }
    assert_whole_output(RUN(.program = SCRIBE, .ranks = 4, .args = LIST(KEEP, RESUME, OFTEN)));
    assert_in_range(paths_matching("saved/checkpoint-*").count, 1, 2);
    assert_int_equal(paths_matching("saved/.staged-*").count, 0);
}

static void a_restart_needs_the_output_so_far(void **) {
    save_at(40, false);
    assert_int_equal(truncate("shared", 3), 0);
    assert_refused(restart(SCRIBE, "saved", 2, nullptr),
                   "tern: ", LIST("output file", "shared, which has only 3"));
}

static void bad_output_is_refused(void **) {
    static const char *const cases[][2] = {
        {"", "the path is empty"},
        {"null path", "the path is empty"},
        {"long path", "longer than"},
        {"null record", "null pointer"},
        {"negative size", "size is negative"},
        {"absent/file", "absent/file: No such file"},
        {".", "Is a directory"},
        {"/dev/full", "/dev/full: No space left"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(RUN(.program = SCRIBE, .args = LIST(cases[i][0]), .ranks = 2),
                       "tern: tern_output", LIST(cases[i][1]));
}

/* Batch systems signal the launcher, which passes it on. Open MPI's then waits only so long. */
static void sigterm_to_the_launcher_saves(void **) {
    const struct outcome *o =
        RUN(.program = "/bin/sh",
            .args = LIST("-c", "\"$@\" & until [ -e staying ]; do sleep 0.01; done; kill $!; wait",
                         "sh", MPIEXEC, "-n", "3", (BIN_DIR "/" SCRIBE), KEEP, NEVER),
            .env = LIST("STAY_AT=30", "OMPI_MCA_odls_base_sigkill_timeout=1"));
    assert_outcome(o, !strstr(o->out, "finished"));
    assert_resumes(2);
}

static void checkpoints_are_private(void **) {
    const mode_t before = umask(0);
    save_at(10, false);
    umask(before);
    const struct paths parts = paths_matching("saved/*/*");
    assert_int_equal(parts.count, 2);
    for (const char *const *path =
             LIST("saved", paths_matching("saved/*").at[0], parts.at[0], parts.at[1]);
         *path; path++) {
        struct stat status;
        assert_int_equal(stat(*path, &status), 0);
        assert_int_equal(status.st_mode & 077, 0);
    }
}

static void another_runs_directory_is_left_alone(void **) {
    save_at(10, false);
    assert_refused(RUN(.program = SCRIBE, .ranks = 2, .args = LIST(KEEP)),
                   "tern: ", LIST("saved holds another run's checkpoints", RESUME));
    const int lock = open("saved", O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    assert_refused(RUN(.program = SCRIBE, .ranks = 2, .args = LIST(KEEP, RESUME)),
                   "tern: ", LIST("another running job"));
    close(lock);
    assert_resumes(1);
}

static void a_useless_directory_is_refused(void **) {
    const char *file = scratch_file("file", "");
    const char *const cases[][2] = {
        {RESUME, "No such file"},
        {"--tern-restart=.", "no whole checkpoint"},
        {text_of("--tern-restart=%s", file), "Not a directory"},
        {text_of("--tern-checkpoint-dir=%s", file), "Not a directory"},
        {"--tern-checkpoint-dir=absent/saved", "No such file"},
        {OFTEN, "nowhere to keep"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(RUN(.program = SCRIBE, .ranks = 2, .args = LIST(cases[i][0])),
                       "tern: ", LIST(cases[i][1]));
}

static const struct damage {
    const char *complaint;
    long flipped_word; /* from the end if negative; or 0 */
    long kept_words;   /* likewise; 0 for all */
    bool missing;
} damages[] = {
    {"part-1: it is cut off", .kept_words = -1},
    {"part-1: it is cut off", .kept_words = HEADER_WORDS / 2},
    {"part-1: its checksum is wrong", .flipped_word = -1},
    {"part-1: its header is corrupt", .flipped_word = NUMBER},
    {"part-1: its format is unknown", .flipped_word = FORMAT},
    {"no sound copy of part 1", .missing = true},
};

static void spoil(const char *checkpoint, struct words part, const struct damage *damage) {
    const long count = (long)part.count;
    uint64_t *flipped = &part.at[(count + damage->flipped_word) % count];
    const uint64_t bit = damage->flipped_word ? 4 : 0;
    *flipped ^= bit;
    part_write(checkpoint, 1, part.at,
               8 * (size_t)(damage->kept_words + (damage->kept_words > 0 ? 0 : count)));
    *flipped ^= bit;
    if (damage->missing)
        assert_int_equal(unlink(text_of("%s/part-1", checkpoint)), 0);
}

static void damage_falls_back_or_is_refused(void **) {
    save_at(40, false);
    save_at(80, true);
    const struct paths both = paths_matching("saved/*");
    assert_int_equal(both.count, 2);
    const struct words older = part_read(both.at[0], 1), newer = part_read(both.at[1], 1);
    for (size_t i = 0; i < sizeof damages / sizeof *damages; i++) {
        spoil(both.at[1], newer, &damages[i]);
        assert_complained(assert_resumes(1 + (int)i % 3), damages[i].complaint);
    }
    /* A sound part of another checkpoint is no substitute. */
    part_write(both.at[1], 1, older.at, 8 * older.count);
    assert_complained(assert_resumes(2), "no sound copy of part 1");

    assert_int_equal(unlink(text_of("%s/part-1", both.at[1])), 0);
    spoil(both.at[0], older, &damages[2]);
    const struct outcome *o = restart(SCRIBE, "saved", 2, nullptr);
    assert_status(o, 1);
    assert_complained(o, "tern: --tern-restart found no whole checkpoint");
    assert_string_equal(o->out, "");
    free(older.at);
    free(newer.at);
}

/* The state outgrows the disk half way. What is on it is copied out before the mount goes. */
static void a_full_disk_keeps_the_last_checkpoint(void **) {
    save_at(5, false);
    const struct outcome *o =
        RUN(.program = "/bin/sh", .shm_size = "64m", .env = LIST("GROW_AT=50"),
            .args = LIST("-ec",
                         ("mkdir tiny; mount -t tmpfs -o size=256k tmpfs tiny; mv saved tiny; "
                          "\"$@\"; cp -r tiny/saved ."),
                         "sh", MPIEXEC, "-n", "2", (BIN_DIR "/" SCRIBE), OFTEN,
                         "--tern-checkpoint-dir=tiny/saved", "--tern-restart=tiny/saved"));
    assert_whole_output(o);
    assert_complained(o, "tiny/saved: No space left on device; the job goes on");
    assert_outcome(o, count_lines_starting(o->err, "tern: ") == 1);
    assert_int_equal(paths_matching("saved/.staged-*").count, 0);
    assert_string_equal(assert_resumes(3)->err, "");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(output_needs_no_checkpoints),
        TEST_IN_FOLDER(output_is_written_once_across_kills),
        TEST_IN_FOLDER(a_restart_needs_the_output_so_far),
        TEST_IN_FOLDER(bad_output_is_refused),
        TEST_IN_FOLDER(sigterm_to_the_launcher_saves),
        TEST_IN_FOLDER(checkpoints_are_private),
        TEST_IN_FOLDER(another_runs_directory_is_left_alone),
        TEST_IN_FOLDER(a_useless_directory_is_refused),
        TEST_IN_FOLDER(damage_falls_back_or_is_refused),
        TEST_IN_FOLDER(a_full_disk_keeps_the_last_checkpoint),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
