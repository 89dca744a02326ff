/* A brief run of the property test. For a long one, see tern-model's usage. */
#include "support.h"

#include <string.h>

static const struct outcome *check_seeds(int ranks, const char *first, const char *count) {
    const struct outcome *o =
        RUN(.program = "tern-model", .ranks = ranks, .args = LIST(first, count), .seconds = 120);
    assert_succeeded(o);
    assert_string_equal(printed_value(o, "passed: "), text_of("%s seeds", count));
    return o;
}

static void random_programs_on_up_to_3_ranks_use_everything(void **) {
    const struct outcome *o = check_seeds(3, "0", "300");
    assert_outcome(o, count_lines_starting(o->out, "count of ") > 20);
    assert_outcome(o, strstr(o->out, ": 0\n") == nullptr);
}

static void random_programs_on_up_to_8_ranks(void **) {
    check_seeds(8, "1000", "60");
}

static void a_seed_that_fails_says_how_to_rerun_it(void **) {
    const struct outcome *o =
        RUN(.program = "tern-model", .ranks = 2, .args = LIST("41", "5", "--tern-lb=unheard-of"));
    assert_outcome(o, o->status != 0);
    const char *last = printed_value(o, "seed ");
    assert_outcome(o, strstr(last, "to rerun: mpiexec -n 2 ") && strstr(last, "tern-model 41 1"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_on_up_to_3_ranks_use_everything),
        cmocka_unit_test(random_programs_on_up_to_8_ranks),
        cmocka_unit_test(a_seed_that_fails_says_how_to_rerun_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
