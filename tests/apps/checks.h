/* What is asked of every app. Includes support.h and cmocka.
 *
 *     const struct app_case app = {"queens", LIST("--n", "8")};
 *     assert_same_under_chaos(app, checksum_of(run_alone(app)));
 */
#ifndef TESTS_APPS_CHECKS_H
#define TESTS_APPS_CHECKS_H

#include "support.h"

struct app_case {
    const char *program;
    const char *const *args;
};

/* One process, with no launcher and no flags of Tern's. */
const struct outcome *run_alone(struct app_case app);

/* Asserts that the run succeeded and ended with the four closing lines and `verified: yes`. */
const char *checksum_of(const struct outcome *outcome);

/* One launch. `env` holds settings such as "TERN_CHAOS=1", or is nullptr. */
void assert_same_on(struct app_case app, const char *checksum, int ranks, const char *const *env);

/* Five launches, on 1, 2, 3, 5 and 8 ranks, with balancing off or on and on either transport in
 * turn. Each `round` starts the turns elsewhere: four rounds cover every combination. */
void assert_same_on_any_ranks(struct app_case app, const char *checksum, int round);

/* Eight launches, on 1 to 8 ranks, on either transport in turn. */
void assert_same_under_chaos(struct app_case app, const char *checksum);

/* Two launches on three hosts: with balancing, and under chaos. Skips the rest of the test where
 * namespaces can't be made. */
void assert_same_across_hosts(struct app_case app, const char *checksum);

/* The app ends with one message that starts with its name and has each of `words`. */
void assert_app_refuses(struct app_case app, int ranks, const char *const *words);

/* --help succeeds, runs nothing, and mentions each of `words`. */
void assert_app_helps(const char *program, const char *const *words);

/* The run printed `verified: no`, and failed. */
void assert_not_verified(const struct outcome *outcome);

#endif
