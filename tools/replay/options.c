#include "lb/recording.h"
#include "runtime/link/text.h"
#include "tools/option.h"
#include "tools/replay/replay.h"

#include <stdio.h>

enum { DEFAULT_OBJECTS = 10000, DEFAULT_RANKS = 128, MOST_OBJECTS = 100000000 };
enum { LB = 256, PHASE, JSON, GENERATE, OBJECTS, RANKS, SEED, SAVE };

static const struct option known[] = {
    {"lb", required_argument, nullptr, LB},
    {"phase", required_argument, nullptr, PHASE},
    {"json", no_argument, nullptr, JSON},
    {"generate", required_argument, nullptr, GENERATE},
    {"objects", required_argument, nullptr, OBJECTS},
    {"ranks", required_argument, nullptr, RANKS},
    {"seed", required_argument, nullptr, SEED},
    {"save", required_argument, nullptr, SAVE},
    {"help", no_argument, nullptr, 'h'},
    {0},
};

void replay_print_help(void) {
    printf("Usage: tern replay DIR [--lb NAME] [--phase ID] [--json]\n"
           "       tern replay --generate SHAPE [--objects N] [--ranks N] [--seed N]\n"
           "                   [--save DIR] [--lb NAME] [--json]\n\n"
           "Plans a balancing step for the loads in DIR (from --tern-lb-dump, or DARMA/vt).\n\n"
           "  --lb NAME         the strategy; without it, all are compared\n"
           "  --phase ID        the phase; without it, the last that every rank recorded\n"
           "  --json            print JSON in place of a table\n"
           "  --generate SHAPE  use synthetic loads\n"
           "  --objects N       of the synthetic case (%d)\n"
           "  --ranks N         of the synthetic case (%d)\n"
           "  --seed N          of the synthetic case (0)\n"
           "  --save DIR        also write the synthetic case as a recording\n\nStrategies:\n",
           DEFAULT_OBJECTS, DEFAULT_RANKS);
    for (size_t i = 0; i < lb_strategy_count; i++)
        printf("  %-8s %s\n", lb_strategies[i].name, lb_strategies[i].summary);
    puts("\nShapes:");
    for (size_t i = 0; i < lb_shape_count; i++)
        printf("  %-8s %s\n", lb_shapes[i].name, lb_shapes[i].summary);
}

static bool parse_whole(const char *flag, int64_t least, int64_t most, int64_t *value,
                        lb_error *error) {
    long long number = 0;
    struct problem problem;
    const bool ok = read_whole(flag, optarg, least, most, &number, &problem);
    *value = number;
    return ok || lb_fail(error, "%s", problem.text);
}

static bool parse_size(const char *flag, int64_t least, int64_t most, uint64_t *size,
                       lb_error *error) {
    int64_t value = 0;
    const bool ok = parse_whole(flag, least, most, &value, error);
    *size = (uint64_t)value;
    return ok;
}

static bool take(replay_options *options, int option, lb_error *error) {
    switch (option) {
    case LB:
        options->strategy = lb_strategy_named(optarg);
        if (!options->strategy)
            return lb_fail(error, "there is no strategy '%s' to replay", optarg);
        return !options->strategy->lacks || lb_fail(error, "%s", options->strategy->lacks);
    case PHASE:
        return parse_whole("--phase", 0, INT64_MAX, &options->phase, error);
    case JSON:
        options->json = true;
        return true;
    case GENERATE:
        options->recipe.shape = lb_shape_named(optarg);
        return options->recipe.shape || lb_fail(error, "there is no shape '%s'", optarg);
    case OBJECTS:
        return parse_size("--objects", 1, MOST_OBJECTS, &options->recipe.object_count, error);
    case RANKS:
        return parse_size("--ranks", 1, LB_MAX_RANKS, &options->recipe.rank_count, error);
    case SEED:
        return parse_size("--seed", 0, INT64_MAX, &options->recipe.seed, error);
    case SAVE:
        options->save_in = optarg;
        return true;
    case 'h':
        options->help = true;
        return true;
    default:
        return false;
    }
}

bool replay_parse(replay_options *options, int argc, char **argv, lb_error *error) {
    *options = (replay_options){
        .phase = -1,
        .recipe = {.object_count = DEFAULT_OBJECTS, .rank_count = DEFAULT_RANKS, .edges = true}};
    bool synthetic_option = false;
    struct problem problem;
    for (int option;
         (option = option_next(nullptr, argc, argv, ":h", known, &problem)) != NO_MORE_OPTIONS;) {
        if (option == BAD_OPTION)
            return lb_fail(error, "%s", problem.text);
        if (!take(options, option, error))
            return false;
        synthetic_option |= option > GENERATE;
    }
    if (options->help)
        return true;
    if (options->recipe.shape) {
        return (optind == argc && options->phase < 0) ||
               lb_fail(error, "--generate takes no folder or --phase; --save DIR keeps the case");
    }
    if (synthetic_option)
        return lb_fail(error, "--objects, --ranks, --seed and --save go with --generate");
    if (optind + 1 != argc)
        return lb_fail(error, "replay takes one folder of load data, or --generate");
    options->directory = argv[optind];
    return true;
}
