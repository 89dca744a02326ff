/* What the tests of the report share. */
#ifndef TESTS_REPORT_CHECKS_H
#define TESTS_REPORT_CHECKS_H

#include "runtime/link/channel.h"
#include "subject.h"
#include "supervised.h"

#define TEST(name) static void name(void **)

#define SUBJECT(rank_count, ...) \
    RUN(.program = "report-subject", .ranks = (rank_count), .args = LIST(__VA_ARGS__))
#define TERN_REPORT(...) RUN(.program = TERN, .args = LIST("report", __VA_ARGS__))

/* A path in a new folder. */
const char *new_path(const char *name);

/* Lasts until the program ends. */
json_t *kept(json_t *json);
const json_t *load(const char *path);

/* Follows a path such as "ranks/0/busy". nullptr if it leads nowhere; the second then fails. */
const json_t *dig(const json_t *json, const char *path);
double number(const json_t *json, const char *path);

/* The first event of a kind, or nullptr. */
const json_t *first_event(const json_t *report, const char *kind);

#define assert_near(value, expected, tolerance) \
    check_near((value), (expected), (tolerance), #value, __LINE__)
void check_near(double value, double expected, double tolerance, const char *what, int line);

#endif
