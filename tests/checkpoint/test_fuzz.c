/* Runs programs/fuzz.c briefly. For a long run: test-checkpoint-fuzz COUNT [SEED]. */
#include "harvest.h"

#include <stdlib.h>
#include <string.h>

static const char *count = "1500", *seed = "1";

static void fuzz(const char *corpus) {
    const struct outcome *o =
        RUN(.program = "checkpoint-fuzz", .ranks = 1,
            .seconds = 60 + (int)strtol(count, NULL, 10) / 20,
            .args = LIST("--tern-restart", scratch_folder(), "--tern-transport=mpi"),
            .env = LIST(text_of("FUZZ_CORPUS=%s", corpus), text_of("FUZZ_COUNT=%s", count),
                        text_of("FUZZ_SEED=%s", seed)));
    assert_succeeded(o);
    print_message("%s", o->out);
    for (const char *const *line = LIST("corrupted and refused: ", "forged and restored: ",
                                        "forged and refused by the decoder: ");
         *line; line++)
        assert_outcome(o, strtol(printed_value(o, *line), NULL, 10) > strtol(count, NULL, 10) / 10);
}

static void mutants_of_the_fixture(void **state) {
    (void)state;
    fuzz(FIXTURE);
}

static void mutants_of_fresh_checkpoints(void **state) {
    (void)state;
    const char *first = harvest("checkpoint-zoo", NULL, 3, "TERN_CHAOS=1").checkpoints.at[0];
    fuzz(text_of("%.*s/kept-*", (int)(strrchr(first, '/') - first), first));
}

int main(int argc, char **argv) {
    count = argc > 1 ? argv[1] : count;
    seed = argc > 2 ? argv[2] : seed;
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(mutants_of_the_fixture),
        TEST_IN_FOLDER(mutants_of_fresh_checkpoints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
