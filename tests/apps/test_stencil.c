/* stencil and its plain MPI twin, and through them the code that all apps share. */
#include "checks.h"

#include <string.h>

#define STENCIL(...) ((struct app_case){"stencil", LIST("--steps=12", __VA_ARGS__)})

/* The size divides by none of the numbers of blocks. */
#define USUAL STENCIL("--size=67", "--blocks=5x3")

static const char *checksum; /* of that grid in one block */

static int solve_in_one_block(void **) {
    checksum = checksum_of(run_alone(STENCIL("--size=67", "--blocks=1x1")));
    return 0;
}

static void on_any_ranks(void **) {
    assert_same_on_any_ranks(USUAL, checksum, 0);
    assert_same_on_any_ranks(STENCIL("--size=67"), checksum, 3);
}

static void under_chaos(void **) {
    assert_same_under_chaos(USUAL, checksum);
}

static void across_hosts(void **) {
    assert_same_across_hosts(USUAL, checksum);
}

static void with_more_ranks_than_blocks(void **) {
    assert_same_on(STENCIL("--size=67", "--blocks=1x2"), checksum, 5,
                   LIST("TERN_LB=rotate", "TERN_LB_PERIOD=2"));
    assert_same_on(STENCIL("--size=67", "--blocks=1x1"), checksum, 3, LIST("TERN_CHAOS=3"));
}

static void with_blocks_as_narrow_as_the_radius(void **) {
    assert_same_on(STENCIL("--size=67", "--blocks", " 33 X 33 "), checksum, 2, nullptr);
}

static void with_any_number_of_tiles(void **) {
    assert_same_on(STENCIL("--size=67", "--blocks=2x1"), checksum, 0, LIST("TERN_KNOB=tiles=2"));
    assert_same_on(STENCIL("--size=67", "--blocks=1x1"), checksum, 0, LIST("TERN_KNOB=tiles=64"));
    assert_same_on(USUAL, checksum, 0, LIST("TERN_KNOB=tiles=64"));
}

static void the_smallest_grid_has_its_own_checksum(void **) {
    const struct outcome *outcome =
        RUN(.program = "stencil", .args = STENCIL("--size=5").args, .ranks = 3);
    assert_string_not_equal(checksum_of(outcome), checksum);
    assert_printed(outcome, "blocks: 2x2");
}

static void the_mpi_twin_agrees(void **) {
    assert_same_on((struct app_case){"stencil-mpi", USUAL.args}, checksum, 3, nullptr);
    assert_same_on((struct app_case){"stencil-mpi", STENCIL("--size=67", "--blocks=2x2").args},
                   checksum, 4, nullptr);
}

static void verification_notices_a_stale_halo(void **) {
    assert_not_verified(
        RUN(.program = "stencil-faulty", .args = STENCIL("--size=67", "--blocks=2x1").args));
}

/* script(1) runs the shell command on a terminal of its own, and copies that to its output. */
static void assert_shows_progress(const char *command) {
    const struct outcome *outcome =
        RUN(.program = "/usr/bin/script", .args = LIST("-qec", command, "/dev/null"),
            .env = LIST("SHELL=/bin/sh", "LAUNCHER=" MPIEXEC, "APP=" BIN_DIR "/stencil"));
    assert_succeeded(outcome);
    assert_printed(outcome, "step 0 of 9");
    assert_printed(outcome, "verified: yes");
}

static void progress_shows_on_a_terminal(void **) {
    assert_shows_progress("\"$APP\" --steps 9 --size 20");
    assert_shows_progress("\"$LAUNCHER\" -n 2 \"$APP\" --steps 9 --size 20");
}

static void impossible_arguments_are_refused(void **) {
    const struct {
        struct app_case app;
        const char *const *words;
    } cases[] = {
        {STENCIL("--size=67", "--blocks=1x34"), LIST("narrower", "room for 33")},
        {STENCIL("--size=4"), LIST("--size", "from 5", "'4'")},
        {STENCIL("--size=1000000"), LIST("memory", "--size")},
        {STENCIL("--size=10k"), LIST("whole number", "'10k'")},
        {STENCIL("--steps=99999999999999999999"), LIST("--steps", "1000000000")},
        {STENCIL("--blocks=4"), LIST("XxY", "'4'")},
        {STENCIL("--blocks=4x0"), LIST("XxY", "'4x0'")},
        {STENCIL("--size"), LIST("--size needs a value")},
        {STENCIL("--radius=3"), LIST("unknown", "--radius")},
        {STENCIL("-zq"), LIST("unknown", "'-z'")},
        {STENCIL("100"), LIST("unexpected", "'100'")},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_app_refuses(cases[i].app, i == 0 ? 3 : 0, cases[i].words);
}

static void help_lists_the_arguments(void **) {
    assert_app_helps("stencil", LIST("--steps T", "--size N", "--blocks XxY", "default 2000"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_any_ranks),
        cmocka_unit_test(under_chaos),
        cmocka_unit_test(across_hosts),
        cmocka_unit_test(with_more_ranks_than_blocks),
        cmocka_unit_test(with_blocks_as_narrow_as_the_radius),
        cmocka_unit_test(with_any_number_of_tiles),
        cmocka_unit_test(the_smallest_grid_has_its_own_checksum),
        cmocka_unit_test(the_mpi_twin_agrees),
        cmocka_unit_test(verification_notices_a_stale_halo),
        cmocka_unit_test(progress_shows_on_a_terminal),
        cmocka_unit_test(impossible_arguments_are_refused),
        cmocka_unit_test(help_lists_the_arguments),
    };
    return cmocka_run_group_tests(tests, solve_in_one_block, nullptr);
}
