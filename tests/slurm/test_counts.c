#include "support.h"
#include "tools/run/slurm.h"

static void repeats_are_spelt_out(void **) {
    int counts[6];
    assert_true(slurm_read_counts("72(x2),1,3(x3)", counts, 6));
    assert_memory_equal(counts, ((int[]){72, 72, 1, 3, 3, 3}), sizeof counts);
}

static void anything_but_a_number_for_each_node_is_refused(void **) {
    const char *const *texts = LIST("", "2", "2,2,2", "2(x3)", "2,", ",2,2", "2,2,", "2(x2", "2(x",
                                    "2(x)", "2(x0),2,2", "2(2)", "0,2", "-1,2", "2;2", "2,2x",
                                    "2(x2))", "99999999999999999999,1", "1(x99999999999999999999)");
    for (int counts[2]; *texts; texts++)
        if (slurm_read_counts(*texts, counts, 2))
            fail_msg("'%s' was accepted", *texts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_are_spelt_out),
        cmocka_unit_test(anything_but_a_number_for_each_node_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
