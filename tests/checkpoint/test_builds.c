/* A checkpoint suits a rebuilt program, or is refused with the name of what has changed. */
#include "harvest.h"

#include <string.h>

static int save_the_first_build(void **state) {
    if (enter_new_folder(state))
        return -1;
    assert_status(RUN(.program = "checkpoint-build-first", .ranks = 2, .env = LIST("STAY=1"),
                      .args = LIST("--tern-checkpoint-dir=saved", "--tern-checkpoint=off")),
                  143);
    return 0;
}

static const struct outcome *restart_as(const char *build) {
    return restart(text_of("checkpoint-build-%s", build), "saved", 3, nullptr);
}

static void assert_result(const char *build, const char *result) {
    const struct outcome *o = restart_as(build);
    assert_succeeded(o);
    assert_string_equal(printed_value(o, "result: "), result);
}

static void assert_mismatch(const char *build, const char *const *words) {
    const struct outcome *o = restart_as(build);
    assert_refused(o, "tern: ", words);
    assert_outcome(o, !strstr(o->out, "result"));
}

static void the_same_build_goes_on(void **) {
    assert_result("first", "37");
}

static void an_entry_that_nothing_awaits_may_go(void **) {
    assert_result("renamed_idle_entry", "37");
}

static void an_older_version_is_read(void **) {
    assert_result("newer", "1037");
}

static void a_changed_type_is_refused(void **) {
    assert_mismatch("renamed_type", LIST("the type box", "lacks"));
    assert_mismatch("older", LIST("version 1 of the type box", "only 0"));
    assert_mismatch("larger", LIST("the type box has 16 bytes", "24", "VERSION"));
    assert_mismatch("reordered", LIST("another order", "box["));
}

static void a_changed_entry_or_reducer_is_refused(void **) {
    assert_mismatch("renamed_entry", LIST("the entry box_wake", "lacks"));
    assert_mismatch("other_payload", LIST("the entry box_wake", "payload differs"));
    assert_mismatch("renamed_reducer", LIST("the reducer multiply", "lacks"));
}

static void a_changed_configuration_is_refused(void **) {
    assert_mismatch("renamed_config", LIST("the configuration factor", "lacks"));
    assert_mismatch("wider_config", LIST("the configuration factor", "another size"));
}

static void embedding_is_refused(void **) {
    assert_succeeded(RUN(.program = "checkpoint-embedder", .ranks = 2));
    for (const char *const *flag =
             LIST("--tern-restart=saved", "--tern-checkpoint-dir=new", "--tern-checkpoint=1");
         *flag; flag++)
        assert_refused(RUN(.program = "checkpoint-embedder", .args = LIST(*flag), .ranks = 2),
                       "tern: ", LIST("tern_open", "can't be checkpointed"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_build_goes_on),
        cmocka_unit_test(an_entry_that_nothing_awaits_may_go),
        cmocka_unit_test(an_older_version_is_read),
        cmocka_unit_test(a_changed_type_is_refused),
        cmocka_unit_test(a_changed_entry_or_reducer_is_refused),
        cmocka_unit_test(a_changed_configuration_is_refused),
        cmocka_unit_test(embedding_is_refused),
    };
    return cmocka_run_group_tests(tests, save_the_first_build, nullptr);
}
