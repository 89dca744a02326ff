/* Runs programs/fuzz.c on checkpoints that are checked in, with the same mutants each time.
 * `test-checkpoint-fuzz COUNT [SEED]` is the long run: COUNT mutants of each of some new corpora.
 */
#include "harvest.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIXED_COUNT = 500, FRESH_CORPORA = 8 };

static long count = FIXED_COUNT, seed = 1;
static char keep_in[PATH_MAX]; /* where a long run leaves a bad mutant, which can't be made again */

static void fuzz(const char *program, const char *corpus, long first) {
    const char *mutant = scratch_folder();
    const struct outcome *o =
        RUN(.program = text_of("checkpoint-fuzz-%s", program), .ranks = 1,
            .seconds = 60 + (int)(count / 20),
            .args = LIST("--tern-restart", mutant, "--tern-transport=mpi"),
            .env = LIST(text_of("FUZZ_CORPUS=%s", corpus), text_of("FUZZ_COUNT=%ld", count),
                        text_of("FUZZ_SEED=%ld", first)));
    if (o->status && *keep_in) {
        const char *kept = text_of("%s/mutant-%s-%ld", keep_in, program, first);
        assert_succeeded(RUN(.program = "/bin/cp", .args = LIST("-rT", mutant, kept)));
        print_message("the mutant is in %s\n", kept);
    }
    assert_succeeded(o);
    print_message("%s", o->out);
    for (const char *const *line = LIST("corrupted and refused: ", "forged and restored: ",
                                        "forged and refused by the decoder: ");
         *line; line++)
        assert_outcome(o, strtol(printed_value(o, *line), nullptr, 10) > count / 10);
}

static void the_corpus_holds_everything(void **) {
    const struct paths corpus = paths_matching(CORPUS "/*");
    uint64_t features = 0;
    for (size_t i = 0; i < corpus.count; i++)
        features |= checkpoint_features(corpus.at[i]);
    assert_int_equal(features, EVERYTHING);
}

static void mutants_of_the_corpus(void **) {
    fuzz("zoo", FIXTURE, seed);
    fuzz("zoo", CORPUS "/zoo-*", seed);
    fuzz("annex", CORPUS "/annex-*", seed);
}

static void mutants_of_fresh_checkpoints(void **) {
    for (long i = 0; i < FRESH_CORPORA; i++) {
        const char *program = i < FRESH_CORPORA - 2 ? "zoo" : "annex";
        const char *first = harvest(text_of("checkpoint-%s", program), nullptr, 1 + (int)i % 3,
                                    text_of("TERN_CHAOS=%ld", seed + i))
                                .checkpoints.at[0];
        fuzz(program, text_of("%.*s/kept-*", (int)(strrchr(first, '/') - first), first),
             seed + i * count);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest fixed[] = {
        cmocka_unit_test(the_corpus_holds_everything),
        TEST_IN_FOLDER(mutants_of_the_corpus),
    };
    const struct CMUnitTest fresh[] = {TEST_IN_FOLDER(mutants_of_fresh_checkpoints)};
    if (argc == 1)
        return cmocka_run_group_tests(fixed, nullptr, nullptr);
    count = strtol(argv[1], nullptr, 10);
    seed = argc > 2 ? strtol(argv[2], nullptr, 10) : seed;
    if (count < FIXED_COUNT || seed < 0 || !getcwd(keep_in, sizeof keep_in)) {
        print_error("usage: %s COUNT [SEED], with a COUNT of %d or more\n", argv[0], FIXED_COUNT);
        return 2;
    }
    return cmocka_run_group_tests(fresh, nullptr, nullptr);
}
