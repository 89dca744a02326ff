#include "unit.h"

#include "runtime/options.h"

#include <stdlib.h>
#include <string.h>

struct reading {
    struct options options;
    struct text problem;
    int argc;
    char *argv[12];
};

static const struct reading *read_words(struct reading *r) {
    while (r->argv[r->argc])
        r->argc++;
    options_read(&r->options, &r->argc, r->argv, &r->problem);
    return r;
}

#define READ(...) read_words(&(struct reading){.argv = {"program", __VA_ARGS__}})

TEST(flags_are_taken_out_and_the_rest_stays_in_order) {
    const struct reading *r = READ("a", "--tern-lb=greedy", "--steps", "--tern-lb-period", "7", "3",
                                   "--tern-lb-log", "--", "--tern-chaos=1");
    assert_string_equal(r->problem.chars, "");
    assert_string_equal(r->options.lb, "greedy");
    assert_int_equal(r->options.lb_period, 7);
    assert_true(r->options.lb_log && !r->options.chaos);
    const char *const left[] = {"program", "a", "--steps", "3", "--", "--tern-chaos=1"};
    assert_int_equal(r->argc, COUNT_OF(left));
    for (size_t i = 0; i < COUNT_OF(left); i++)
        assert_string_equal(r->argv[i], left[i]);
    assert_null(r->argv[r->argc]);
}

TEST(a_flag_outranks_a_variable_which_may_be_untidy) {
    setenv("TERN_LB_PERIOD", "5", 1);
    setenv("TERN_TRANSPORT", " MPI\r", 1);
    const struct reading *r = READ("--tern-lb-period=Auto");
    unsetenv("TERN_LB_PERIOD");
    unsetenv("TERN_TRANSPORT");
    assert_string_equal(r->problem.chars, "");
    assert_int_equal(r->options.lb_period, 0);
    assert_true(r->options.only_mpi);
}

TEST(checkpoint_takes_words_and_seconds) {
    assert_true(READ("--tern-checkpoint=off")->options.checkpoint_seconds == CHECKPOINT_OFF);
    assert_true(READ("--tern-checkpoint=2", "--tern-checkpoint=auto")->options.checkpoint_seconds ==
                CHECKPOINT_AUTO);
    assert_true(READ("--tern-checkpoint=0.25")->options.checkpoint_seconds == 0.25);
}

TEST(each_bad_value_is_named) {
    static char *const flags[] = {"--tern-lb-period=0",
                                  "--tern-lb-period=-1",
                                  "--tern-lb-period=3x",
                                  "--tern-lb-period=",
                                  "--tern-chaos=99999999999999999999",
                                  "--tern-checkpoint=nan",
                                  "--tern-checkpoint=0",
                                  "--tern-checkpoint=1,5",
                                  "--tern-mtbf=inf",
                                  "--tern-restart=",
                                  "--tern-transport=tcp",
                                  "--tern-lb-log=2"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const char *value = strchr(flags[i], '=') + 1;
        struct text expected = {};
        text_add(&expected, "bad value \"%s\" for %.*s: expected ", value,
                 (int)(value - 1 - flags[i]), flags[i]);
        assert_memory_equal(READ(flags[i])->problem.chars, expected.chars, expected.length);
    }
    assert_string_equal(READ("--tern-chaos")->problem.chars,
                        "--tern-chaos needs a value; see --tern-help");
    assert_string_equal(READ("--tern-speed=2")->problem.chars,
                        "unknown flag --tern-speed=2; --tern-help lists the flags");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_are_taken_out_and_the_rest_stays_in_order),
        cmocka_unit_test(a_flag_outranks_a_variable_which_may_be_untidy),
        cmocka_unit_test(checkpoint_takes_words_and_seconds),
        cmocka_unit_test(each_bad_value_is_named),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
