/* Each app, restarted from the middle of a run on other ranks, ends as an undisturbed run does. */
#include "harvest.h"

#include <string.h>

struct app {
    const char *program;
    const char *const *args;
    const char *counted; /* in its series, if it has one */
};

static void assert_ends_alike(const struct outcome *o, const struct outcome *undisturbed,
                              const char *series) {
    assert_resumed_to(o, printed_value(undisturbed, "checksum: "));
    assert_printed(o, "verified: yes");
    check_outcome(o, !series || !strcmp(read_text("series"), series), "the same series");
}

/* Both series have 150 steps, and their second column ends as the count that the app prints. */
static const char *checked_series(const struct outcome *o, const char *counted) {
    const char *series = read_text("series");
    assert_int_equal(count_lines_starting(series, text_of("step,%s,", counted)), 1);
    for (int step = 0; step <= 151; step++)
        assert_int_equal(count_lines_starting(series, text_of("%d,", step)), step % 151 != 0);
    assert_non_null(
        strstr(series, text_of("\n150,%s,", printed_value(o, text_of("%s: ", counted)))));
    return series;
}

static void restarts_on_other_ranks(void **state) {
    const struct app *app = *state;
    const struct outcome *undisturbed = RUN(.program = app->program, .args = app->args, .ranks = 1);
    assert_succeeded(undisturbed);
    const char *series = app->counted ? checked_series(undisturbed, app->counted) : nullptr;
    static const struct {
        int from, to;
        const char *before, *after;
    } moves[] = {{3, 2, "TERN_LB_PERIOD=3", "TERN_CHAOS=2"}, {2, 5, "TERN_CHAOS=3", nullptr}};
    for (size_t i = 0; i < sizeof moves / sizeof *moves; i++) {
        const struct harvest h = harvest(app->program, app->args, moves[i].from, moves[i].before);
        assert_ends_alike(h.outcome, undisturbed, series);
        const char *middle = h.checkpoints.at[(h.checkpoints.count - 1) / 2];
        assert_ends_alike(restart(app->program, middle, moves[i].to, moves[i].after), undisturbed,
                          series);
        assert_ends_alike(
            restart(app->program, h.checkpoints.at[0], i ? moves[i].from : 1, nullptr), undisturbed,
            series);
    }
}

/* Each run lasts many times as long as a checkpoint takes to reach the disk. */
int main(void) {
    struct app apps[] = {
        {"pic",
         LIST("--steps=150", "--grid=100", SIZED("--particles=300000", "--particles=80000"),
              "--tiles=6x2", "--series=series"),
         "particles"},
        {"stencil", LIST("--steps=600", SIZED("--size=600", "--size=280"), "--blocks=4x3"),
         nullptr},
        {"mesh", LIST("--steps=400", "--parts=13"), nullptr},
        {"amr", LIST("--steps=150", SIZED("--levels=5", "--levels=4"), "--series=series"),
         "blocks"},
        {"queens", LIST("--n=15", "--cutoff=4"), nullptr},
    };
    struct CMUnitTest tests[sizeof apps / sizeof *apps];
    for (size_t i = 0; i < sizeof apps / sizeof *apps; i++)
        tests[i] = (struct CMUnitTest){apps[i].program, restarts_on_other_ranks, enter_new_folder,
                                       nullptr, &apps[i]};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
