/* The table of cases. Rounds and turns are chosen to make a lap last some 10 ms. */
#include "cases.h"

#include "kernels/kernels.h"

#include <string.h>

enum { KIB = 1024, MIB = 1024 * 1024 };

/* clang-format off */

#define HOP(name, size, count, how, ...) \
    {name, 2, .kernel = run_payload, .work = {2, size, count, .variant = (how)}, \
     .floor = floor_copy, .raw = raw_hop, .twin = "payload", .goals = {__VA_ARGS__}}
#define LARGE_HOP_GOALS {CHARM, 1.1}, {CHARM_MPI, 0.5}

static const struct bench_case core[] = {
    {"hop-local", 1, .kernel = run_ring, .work = {2, 8, 100000}, .floor = floor_clock,
     .twin = "ring", .goals = {{CHARM, 0.33}}},
    {"hop-local-many", 1, .kernel = run_ring, .work = {100000, 8, 3}, .floor = floor_clock,
     .twin = "ring", .goals = {{CHARM, 0.5}}},
    {"hop", 2, .kernel = run_ring, .work = {2, 8, 20000}, .floor = floor_line, .raw = raw_hop,
     .twin = "ring", .goals = {{CHARM, 0.5}}},
    HOP("hop-1k", KIB, 10000, PLAIN, {CHARM, 0.5}),
    HOP("hop-1k-read", KIB, 10000, READ_ALL, {CHARM, 0.5}),
    HOP("hop-64k", 64 * KIB, 1000, PLAIN, LARGE_HOP_GOALS),
    HOP("hop-64k-read", 64 * KIB, 1000, READ_ALL, LARGE_HOP_GOALS),
    HOP("hop-1m", MIB, 100, PLAIN, LARGE_HOP_GOALS),
    HOP("hop-1m-read", MIB, 100, READ_ALL, LARGE_HOP_GOALS),
    {"flood", 2, .kernel = run_flood, .work = {2048, 8, 80}, .raw = raw_flood, .twin = "flood",
     .goals = {{CHARM, 0.25}}},
    {"reduce", 2, .kernel = run_reduce, .work = {2, .turns = 5000}, .floor = floor_two_lines,
     .raw = raw_reduce, .twin = "reduce", .goals = {{CHARM, 0.25}}},
    {"reduce-many", 2, .kernel = run_reduce, .work = {10000, .turns = 40}, .twin = "reduce",
     .goals = {{CHARM, 0.33}}},
    {"create", 2, .kernel = run_create, .work = {1000000, .laps = 1}, .twin = "create",
     .goals = {{CHARM, 0.2}, {CHARM, 0.2, "bytes"}}},
    {"migrate", 2, .kernel = run_migrate, .work = {1000, KIB, 6}, .floor = floor_two_copies,
     .twin = "migrate", .goals = {{CHARM, 0.33}}},
    {"migrate-1m", 2, .kernel = run_migrate, .work = {16, MIB, 5}, .floor = floor_two_copies,
     .close = true, .twin = "migrate", .goals = {{CHARM, 0.75}}},
    {"balance", 2, .kernel = run_balance, .work = {10000, KIB, .laps = 8},
     .flags = "--tern-lb=refine --tern-lb-period=1", .twin = "balance",
     .twin_flags = "+balancer GreedyRefineLB +LBNoBackground",
     .goals = {{CHARM, 0.2}, {0, 1.05, "imbalance"}}},
    {"grain", 2, .kernel = run_grain, .work = {2, .rounds = 8000, .laps = 8}, .twin = "grain",
     .goals = {{CHARM, 0.5}}},
    {"grain-many", 2, .kernel = run_grain, .work = {64, .rounds = 800, .laps = 8}, .twin = "grain",
     .goals = {{CHARM, 0.4}}},
    {"loads", 2, .kernel = run_loads, .work = {32, .laps = 1}, .goals = {{0, 0.05, "error"}}},
    {0}};

static const struct bench_case network[] = {
    {"hop-net", 2, .kernel = run_ring, .work = {2, 8, 1000}, .raw = raw_hop, .twin = "ring",
     .two_hosts = true, .goals = {{RAW_MPI, 1.1}}},
    {"flood-net", 2, .kernel = run_flood, .work = {2048, 8, 10}, .raw = raw_flood, .twin = "flood",
     .two_hosts = true, .goals = {{CHARM_MPI, 0.05}, {CHARM_TRAM, 0.5}}},
    {0}};

#define PIC(steps, particles, rest) \
    .app = "pic", \
    .arguments = "--steps " #steps " --grid 1000 --particles " #particles " --tiles 32x4 " rest, \
    .tiny = "--steps 4 --grid 1000 --particles 2000 --tiles 8x2 " rest
#define GEOMETRIC "--k 1 --m 2 --dist geometric:0.99"
#define CROWDED 8, .kernel = run_crowded, .work = {64, .rounds = 500, .laps = 4, .task_ns = 7000}, \
    .goals = {{0, 0.7, "efficiency", true}}

#define STENCIL(steps) \
    .app = "stencil", .arguments = "--steps " #steps " --size 2000", \
    .tiny = "--steps 4 --size 64 --blocks 2x2"

static const struct bench_case programs[] = {
    {"stencil", 2, STENCIL(300), .raw_app = "stencil-mpi", .close = true,
     .goals = {{RAW_MPI, 1.02}}},
    {"pic", 2, PIC(400, 1000000, GEOMETRIC),
     .goals = {{PERFECT, 1.1}, {SWEEP, 1.05}, {UNBALANCED, 1 / 1.55}}},
    {"crowded", CROWDED},
    {"crowded-refine", CROWDED, .flags = "--tern-lb=refine --tern-lb-period=100"},
    {0}};

static const struct bench_case features[] = {
    {"sparse", 2, .kernel = run_ring, .work = {64, .rounds = 1000, .variant = SPARSE}},
    {"sparse-large", 2, .kernel = run_ring, .work = {100000, .variant = SPARSE}},
    {"keyed", 2, .kernel = run_ring, .work = {64, .rounds = 1000, .variant = KEYED}},
    {"keyed-large", 2, .kernel = run_ring, .work = {100000, .variant = KEYED}},
    {"insert-delete", 2, .kernel = run_churn, .work = {2, .rounds = 5000}},
    {"insert-delete-large", 2, .kernel = run_churn, .work = {20000, .rounds = 4}},
    {"commit", 2, .kernel = run_commit, .work = {2, .turns = 500}},
    {"commit-large", 2, .kernel = run_commit, .work = {50000}},
    {"destroy", 2, .kernel = run_destroy, .work = {2, .turns = 100}},
    {"destroy-large", 2, .kernel = run_destroy, .work = {200000}},
    {"beside", 2, .kernel = run_beside, .work = {2, .turns = 5000}},
    {"beside-large", 2, .kernel = run_beside, .work = {100000, .turns = 4}},
    {"priorities", 1, .kernel = run_priorities, .work = {16, .turns = 10000}},
    {"priorities-large", 1, .kernel = run_priorities, .work = {100000}},
    {"callbacks", 1, .kernel = run_ring, .work = {2, .rounds = 100000, .variant = CALLED_BACK}},
    {"callbacks-large", 1, .kernel = run_ring,
     .work = {100000, .rounds = 3, .variant = CALLED_BACK}},
    {"gather", 2, .kernel = run_gather, .work = {4, .turns = 5000}},
    {"gather-large", 2, .kernel = run_gather, .work = {10000, .turns = 10}},
    {"array-reduce", 2, .kernel = run_reduce, .work = {16, 64, .turns = 3000, .variant = ARRAYS}},
    {"array-reduce-large", 2, .kernel = run_reduce,
     .work = {16, MIB, .turns = 10, .variant = ARRAYS}},
    {"user-reduce", 2, .kernel = run_reduce, .work = {2, .turns = 5000, .variant = USER_OP}},
    {"user-reduce-large", 2, .kernel = run_reduce,
     .work = {10000, .turns = 40, .variant = USER_OP}},
    {"real-sum", 2, .kernel = run_reduce, .work = {2, .turns = 5000, .variant = REALS}},
    {"real-sum-large", 2, .kernel = run_reduce, .work = {10000, .turns = 40, .variant = REALS}},
    {"multicast", 2, .kernel = run_multicast, .work = {8, .rounds = 10000}},
    {"multicast-large", 2, .kernel = run_multicast, .work = {20000, .rounds = 20}},
    {"subset-reduce", 2, .kernel = run_reduce, .work = {4, .turns = 5000, .variant = SUBSET}},
    {"subset-reduce-large", 2, .kernel = run_reduce,
     .work = {20000, .turns = 10, .variant = SUBSET}},
    {"quiescence", 2, .kernel = run_quiescence, .work = {2, .turns = 100}},
    {"quiescence-large", 2, .kernel = run_quiescence, .work = {10000, .turns = 20}},
    {"timers", 1, .kernel = run_timers, .work = {1, .turns = 50}},
    {"timers-large", 1, .kernel = run_timers, .work = {100000}},
    {"draft", 2, .kernel = run_payload, .work = {2, 64 * KIB, 1000, .variant = DRAFTED}},
    {"draft-large", 2, .kernel = run_payload, .work = {2, 16 * MIB, 5, .variant = DRAFTED}},
    {"pass-on", 2, .kernel = run_payload, .work = {2, 64 * KIB, 5000, .variant = PASSED_ON}},
    {"pass-on-large", 2, .kernel = run_payload, .work = {2, 16 * MIB, 5000, .variant = PASSED_ON}},
    {"tasks", 2, .kernel = run_tasks, .work = {32, .turns = 100}},
    {"tasks-large", 2, .kernel = run_tasks, .work = {500000}},
    {"embed-run", 2, .main = run_embedded, .work = {2, .turns = 50}},
    {"embed-run-large", 2, .main = run_embedded, .work = {100000, .turns = 5}},
    {"embed-open", 2, .main = run_embedded, .work = {2, .variant = REOPENED}},
    {"embed-open-large", 2, .main = run_embedded, .work = {100000, .variant = REOPENED}},
    {"chaos", 2, .kernel = run_grain, .work = {2, .rounds = 2000}, .flags = "--tern-chaos=1",
     .goals = {{DEFAULTS}}},
    {"chaos-large", 2, .kernel = run_grain, .work = {1000, KIB, 20}, .flags = "--tern-chaos=1",
     .goals = {{DEFAULTS}}},
    {"start-up", 2, .kernel = run_nothing, .work = {1, .laps = 1}, .raw = raw_nothing,
     .whole_launch = true,
     .goals = {{RAW_MPI}}},
    {"start-up-large", 8, .kernel = run_nothing, .work = {1, .laps = 1}, .raw = raw_nothing,
     .whole_launch = true, .goals = {{RAW_MPI}}},
    {0}};

#define SYNTHETIC(...) \
    2, .kernel = run_synthetic, .work = {64, 16 * KIB, 400, .laps = 1, .variant = __VA_ARGS__}
#define AS_GOOD_AS_SWEEP .goals = {{SWEEP, 1.05}, {UNBALANCED}}

static const struct bench_case balancing[] = {
    {"pic-geometric", 2, PIC(400, 640000, GEOMETRIC), AS_GOOD_AS_SWEEP},
    {"pic-sinusoidal", 2, PIC(400, 640000, "--k 0 --m 1 --dist sinusoidal"), AS_GOOD_AS_SWEEP},
    {"pic-linear", 2, PIC(400, 640000, "--k 1 --m 0 --dist linear:1,3"), AS_GOOD_AS_SWEEP},
    {"pic-patch", 2, PIC(400, 640000, "--k 1 --m 0 --dist patch:0,200,100,200"), AS_GOOD_AS_SWEEP},
    {"amr", 2, .app = "amr", .arguments = "--steps 1200 --levels 5", .tiny = "--steps 4 --levels 2",
     AS_GOOD_AS_SWEEP},
    {"steady", SYNTHETIC(STEADY), AS_GOOD_AS_SWEEP},
    {"drifting", SYNTHETIC(DRIFTING), AS_GOOD_AS_SWEEP},
    {"abrupt", SYNTHETIC(ABRUPT), AS_GOOD_AS_SWEEP},
    {"noisy", SYNTHETIC(NOISY), AS_GOOD_AS_SWEEP},
    {"unmarked", SYNTHETIC(DRIFTING, .unmarked = true), .sweep_of = "drifting", AS_GOOD_AS_SWEEP},
    {"even", SYNTHETIC(EVEN), .close = true, .goals = {{UNBALANCED, 1.02}}},
    {"shared-core", SYNTHETIC(EVEN), .disturbed = true, .goals = {{PERFECT, 1.15}, {UNBALANCED}}},
    {0}};

/* A lap is a checkpoint, and a turn is a kill. */
#define SURVIVOR(...) 2, .supervised = true, .main = run_survivor, .work = {128, __VA_ARGS__}
#define RECOVER(size) \
    SURVIVOR(size, .turns = 2, .laps = 2, .variant = KILLED), .twin = "survive", \
    .floor = floor_cold_copy, .goals = {{CHARM_FT, 0.5}, {CHARM_FT, 0, "second-kill"}, {COLD}}
#define SUPERVISED(...) \
    .supervised = true, .goals = {{UNSUPERVISED, 1.02}, {UNSUPERVISED, 0, "whole"}, __VA_ARGS__}
#define CHECKPOINTS(least) {0, least, "checkpoints", true}

static const struct bench_case faults[] = {
    {"checkpoint", SURVIVOR(MIB, .variant = CHECKPOINTED), .flags = "--tern-checkpoint=off",
     .twin = "survive",
     .goals = {{CHARM_FT, 0.25}, {CHARM_FT, 0.1, "blocked"}, {CHARM_FT, 0.1, "stalled"},
               {CHARM_FT, 0, "first"}}},
    {"recover", RECOVER(MIB)},
    {"recover-small", RECOVER(KIB)},
    {"recover-host", SURVIVOR(MIB, .laps = 2, .variant = HOST_LOST), .two_hosts = true,
     .floor = floor_three_cold_copies, .goals = {{ALLOWANCE, 1}}},
    {"stencil-run", 2, STENCIL(300), .close = true, SUPERVISED(CHECKPOINTS(0))},
    {"stencil-long", 2, STENCIL(3000), SUPERVISED(CHECKPOINTS(1))},
    {"pic-run", 2, PIC(400, 1000000, GEOMETRIC), .close = true, SUPERVISED(CHECKPOINTS(0))},
    {"pic-long", 2, PIC(3000, 1000000, GEOMETRIC), SUPERVISED(CHECKPOINTS(1))},
    {0}};

const struct group groups[] = {
    {"core", core},
    {"network", network},
    {"programs", programs},
    {"features", features},
    {"balancing", balancing},
    {"faults", faults},
    {"planning", nullptr},
    {"resizing", nullptr},
    {"commands", nullptr},
    {"scheduling", nullptr},
    {"power", nullptr},
    {"observing", nullptr},
    {"tuning", nullptr},
    {"scaling", nullptr},
    {0}};

/* clang-format on */

const struct bench_case *find_case(const char *name) {
    for (const struct group *group = groups; group->name; group++) {
        for (const struct bench_case *each = group->cases; each && each->name; each++) {
            if (strcmp(each->name, name) == 0) {
                return each;
            }
        }
    }
    return nullptr;
}

static int64_t at_most(int64_t value, int64_t limit) {
    return value < limit ? value : limit;
}

struct work work_of(const struct bench_case *which, bool quick, int laps) {
    struct work work = which->work;
    work.rounds += work.rounds == 0;
    work.turns += work.turns == 0;
    if (work.laps != 1) {
        work.laps = laps ? laps + 1 : quick ? 2 : work.laps ? work.laps : 6;
    }
    if (quick) {
        /* Four copies must fit in a container's 64 MiB of shared memory. */
        work.objects = at_most(work.objects, which->supervised ? 4 : 16);
        work.bytes = at_most(work.bytes, MIB);
        work.rounds = at_most(work.rounds, 6);
        work.turns = at_most(work.turns, 2);
    }
    return work;
}
