#include "checks.h"

#include <regex.h>
#include <string.h>

const struct outcome *run_alone(struct app_case app) {
    return RUN(.program = app.program, .args = app.args);
}

static void assert_closing_lines(const struct outcome *outcome, const char *verified) {
    const char *pattern = text_of("(^|\n)imbalance: [0-9]+\\.[0-9]+\nverified: %s\n"
                                  "checksum: [0-9a-f]{16}\nseconds: [0-9]+\\.[0-9]+\n$",
                                  verified);
    regex_t regex;
    assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB), 0);
    const bool matches = regexec(&regex, outcome->out, 0, nullptr, 0) == 0;
    regfree(&regex);
    check_outcome(outcome, matches, "the closing lines, with 'verified: %s'", verified);
    assert_outcome(outcome, count_lines_starting(outcome->out, "verified: ") == 1);
    check_outcome(outcome, !strchr(outcome->err, '\r'), "no progress line without a terminal");
}

const char *checksum_of(const struct outcome *outcome) {
    assert_succeeded(outcome);
    assert_closing_lines(outcome, "yes");
    return printed_value(outcome, "checksum: ");
}

void assert_not_verified(const struct outcome *outcome) {
    assert_closing_lines(outcome, "no");
    assert_outcome(outcome, outcome->status == 1);
}

static void assert_checksum(const struct outcome *outcome, const char *checksum) {
    check_outcome(outcome, strcmp(checksum_of(outcome), checksum) == 0, "checksum: %s", checksum);
}

void assert_same_on(struct app_case app, const char *checksum, int ranks, const char *const *env) {
    assert_checksum(RUN(.program = app.program, .args = app.args, .ranks = ranks, .env = env),
                    checksum);
}

static const char *transport(int turn) {
    return turn % 2 == 0 ? "TERN_TRANSPORT=auto" : "TERN_TRANSPORT=mpi";
}

void assert_same_on_any_ranks(struct app_case app, const char *checksum, int round) {
    static const int ranks[] = {1, 2, 3, 5, 8};
    static const char *const strategies[] = {"auto", "rotate", "greedy", "refine", "rotate"};
    for (int i = 0; i < 5; i++) {
        const int turn = round + i;
        /* Runs this short might never be worth balancing, so the period is fixed. */
        const char *const *balanced =
            LIST(transport(turn / 2), text_of("TERN_LB=%s", strategies[i]), "TERN_LB_PERIOD=2");
        const char *const *unbalanced = LIST(transport(turn / 2), "TERN_LB=none");
        assert_same_on(app, checksum, ranks[i], turn % 2 == 0 ? balanced : unbalanced);
    }
}

void assert_same_under_chaos(struct app_case app, const char *checksum) {
    for (int ranks = 1; ranks <= 8; ranks++)
        assert_same_on(app, checksum, ranks,
                       LIST(transport(ranks), text_of("TERN_CHAOS=%d", 100 + ranks)));
}

void assert_same_across_hosts(struct app_case app, const char *checksum) {
    assert_checksum(RUN(.program = app.program, .args = app.args, .ranks = 3, .three_hosts = true,
                        .env = LIST("TERN_LB=greedy", "TERN_LB_PERIOD=2")),
                    checksum);
    assert_checksum(RUN(.program = app.program, .args = app.args, .ranks = 6, .three_hosts = true,
                        .env = LIST("TERN_CHAOS=7")),
                    checksum);
}

void assert_app_refuses(struct app_case app, int ranks, const char *const *words) {
    const struct outcome *outcome = RUN(.program = app.program, .args = app.args, .ranks = ranks);
    assert_refused(outcome, text_of("%s: ", app.program), words);
    assert_outcome(outcome, !strstr(outcome->out, "verified:"));
}

void assert_app_helps(const char *program, const char *const *words) {
    const struct outcome *outcome = RUN(.program = program, .args = LIST("--help"), .ranks = 2);
    assert_succeeded(outcome);
    assert_outcome(outcome, count_lines_starting(outcome->out, "Usage: ") == 1);
    assert_outcome(outcome, !strstr(outcome->out, "verified:"));
    for (; *words; words++)
        assert_printed(outcome, *words);
}
