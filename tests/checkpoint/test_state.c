/* Every kind of runtime state survives a checkpoint, on any number of ranks. */
#include "harvest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOBS = 12 };

static const char *checksum, *series;

static int run_undisturbed(void **state) {
    if (enter_new_folder(state))
        return -1;
    const struct outcome *o = RUN(.program = "checkpoint-zoo", .ranks = 1);
    assert_succeeded(o);
    assert_printed(o, "started\nout of turn: 0\n");
    checksum = printed_value(o, "checksum: ");
    series = read_text("zoo.series");
    return 0;
}

/* The series is that of a later moment, as it is after a crash. A restart cuts it back, and the
 * handler that prints writes its last line. So a restart that prints nothing can leave it whole
 * only if the checkpoint fell between that handler and the job's end, as the fixture did not. */
static const struct outcome *assert_restores(const char *program, const char *checkpoint, int ranks,
                                             const char *setting) {
    const struct outcome *o = restart(program, checkpoint, ranks, setting);
    assert_succeeded(o);
    if (*o->out || !strcmp(checkpoint, FIXTURE))
        assert_resumed_to(o, checksum);
    check_outcome(o, !strcmp(read_text("zoo.series"), series), "the series:\n%s", series);
    return o;
}

static const char *setting_for(size_t turn) {
    return turn % 3 == 0   ? nullptr
           : turn % 3 == 1 ? text_of("TERN_CHAOS=%zu", turn)
                           : "TERN_TRANSPORT=mpi";
}

/* Restarts from each checkpoint that shows something new, and from some of the rest.
 * RESTART_FROM_ALL makes that every one, for a long run. */
static void every_kind_of_state_is_restored(void **) {
    const bool from_all = getenv("RESTART_FROM_ALL");
    uint64_t restored = 0;
    size_t turn = 0;
    for (size_t job = 0; job < MOST_JOBS && (job < 4 || from_all || restored != ALL_OF_THE_ZOO);
         job++) {
        const struct harvest h =
            harvest("checkpoint-zoo", nullptr, 1 + (int)job % 4, setting_for(job));
        assert_string_equal(printed_value(h.outcome, "checksum: "), checksum);
        for (size_t i = 0; i < h.checkpoints.count; i++) {
            const uint64_t features = checkpoint_features(h.checkpoints.at[i]);
            if (!from_all && !(features & ~restored) && i % (h.checkpoints.count / 4 + 1))
                continue;
            turn++;
            assert_restores("checkpoint-zoo", h.checkpoints.at[i], 1 + (int)(turn % 5),
                            setting_for(turn));
            restored |= features;
        }
    }
    print_message("%zu restarts\n", turn);
    if (restored != ALL_OF_THE_ZOO)
        fail_msg("no checkpoint had the features %#" PRIx64, restored ^ ALL_OF_THE_ZOO);
}

static void format_1_holds_everything(void **) {
    assert_int_equal(checkpoint_features(FIXTURE), ALL_OF_THE_ZOO & ~HAS_CONTROLLERS);
    assert_string_equal(checksum, "30d3974b31aab544");
}

static void format_1_is_restored_on_any_ranks(void **) {
    /* Only on one rank are all the messages with priorities sure to wait in one queue. */
    assert_printed(assert_restores("checkpoint-zoo", FIXTURE, 1, nullptr), "out of turn: 0\n");
    assert_restores("checkpoint-zoo", FIXTURE, 2, nullptr);
    assert_restores("checkpoint-zoo", FIXTURE, 3, "TERN_CHAOS=1");
    assert_restores("checkpoint-zoo", FIXTURE, 8, "TERN_TRANSPORT=mpi");
    assert_restores("checkpoint-zoo", FIXTURE, 2, "TERN_COUNTER_START=4294967290");
}

static void a_build_with_more_declarations_is_accepted(void **) {
    assert_restores("checkpoint-zoo-extended", FIXTURE, 3, nullptr);
    const struct harvest h = harvest("checkpoint-zoo-extended", nullptr, 2, nullptr);
    assert_restores("checkpoint-zoo-extended", h.checkpoints.at[h.checkpoints.count / 2], 3,
                    nullptr);
}

static void a_restarted_job_is_checkpointed_again(void **) {
    const char *from = FIXTURE;
    for (int ranks = 4; ranks >= 2; ranks--) {
        const struct harvest h =
            harvest("checkpoint-zoo", LIST("--tern-restart", from), ranks, nullptr);
        assert_resumed_to(h.outcome, checksum);
        from = h.checkpoints.at[0];
    }
}

static void a_restart_can_span_hosts(void **) {
    assert_resumed_to(RUN(.program = "checkpoint-zoo", .args = LIST("--tern-restart", FIXTURE),
                          .ranks = 4, .three_hosts = true),
                      checksum);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_state_is_restored),
        cmocka_unit_test(format_1_holds_everything),
        cmocka_unit_test(format_1_is_restored_on_any_ranks),
        cmocka_unit_test(a_build_with_more_declarations_is_accepted),
        cmocka_unit_test(a_restarted_job_is_checkpointed_again),
        cmocka_unit_test(a_restart_can_span_hosts),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, run_undisturbed, nullptr);
}
