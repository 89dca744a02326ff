/* For end-to-end tests: launches programs and checks what they did. Includes cmocka.
 *
 *     const struct outcome *o = RUN(.program = "pic", .ranks = 3, .args = LIST("--steps", "5"));
 *     assert_succeeded(o);
 *     assert_printed(o, "verified: yes");
 *
 * Outcomes and strings last until the test program ends. BIN_DIR, SOURCE_DIR and MPIEXEC are
 * defined as strings. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum {
    MAX_RANKS = 64,
    ENDED_BY_LAUNCHER = -1 /* in place of a rank's status */
};

/* Strings, up to the first nullptr. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, nullptr})

/* For work that should take about as long under the sanitizers. */
#ifdef TERN_SANITIZE
#define SIZED(plain, sanitized) (sanitized)
#else
#define SIZED(plain, sanitized) (plain)
#endif

/* Only `program` is required. With `three_hosts` or `shm_size`, the test is skipped where
 * namespaces can't be made. */
struct launch {
    const char *program;     /* a name in BIN_DIR, or a path */
    const char *const *args; /* passed as they are: no shell reads them */
    const char *const *env;  /* NAME=VALUE; the caller's own TERN_* variables are not passed on */
    int ranks;               /* 0 for no launcher */
    int seconds;             /* the deadline, past which the test fails; 60 by default */
    bool three_hosts;        /* spread the ranks over three network namespaces */
    const char *shm_size;    /* of a private /dev/shm, such as "64k"; MPI then avoids it */
    const char *launcher;    /* in place of MPIEXEC */
};

struct outcome {
    const char *command, *out, *err;
    int status;                 /* of the launcher or lone program; 128 + N after signal N */
    int ranks;                  /* 1 with no launcher */
    int rank_status[MAX_RANKS]; /* in the order in which the ranks ended */
};

#define RUN(...) run(&(const struct launch){__VA_ARGS__})
const struct outcome *run(const struct launch *launch);

/* Each assertion prints the command and its output when it fails. */
#define assert_outcome(outcome, condition) check_outcome((outcome), (condition), "%s", #condition)
__attribute__((format(printf, 3, 4))) void check_outcome(const struct outcome *outcome, bool holds,
                                                         const char *expected, ...);

/* The launcher and every rank ended with this status, or with 0. */
void assert_status(const struct outcome *outcome, int status);
void assert_succeeded(const struct outcome *outcome);

/* Standard output, or standard error, contains the text. */
void assert_printed(const struct outcome *outcome, const char *text);
void assert_complained(const struct outcome *outcome, const char *text);

/* Neither the launcher nor any rank ended with 0, exactly one line of standard error starts with
 * `prefix`, such as "tern: ", and each of `words` comes after that start. */
void assert_refused(const struct outcome *outcome, const char *prefix, const char *const *words);

/* The rest of the last line of standard output that starts with `prefix`, such as "checksum: ". */
const char *printed_value(const struct outcome *outcome, const char *prefix);

int count_lines_starting(const char *text, const char *prefix);
__attribute__((format(printf, 1, 2), returns_nonnull)) const char *text_of(const char *format, ...);
const char *read_text(const char *path);

/* A new empty folder, and a new file with this name and text. Both go when the program ends. */
const char *scratch_folder(void);
const char *scratch_folder_in(const char *parent);
const char *scratch_file(const char *name, const char *text);

#endif
