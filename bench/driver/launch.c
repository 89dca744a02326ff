#include "launch.h"

#include "environment.h"
#include "ordeal.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool have_program(const struct bench *bench, const char *name) {
    struct command path = {};
    add_word(&path, "%s/%s", bench->folder, name);
    const bool have = access(path.words, X_OK) == 0;
    free_command(&path);
    return have;
}

static const char *program_of(const struct contender *contender) {
    const struct bench_case *which = contender->which;
    switch (contender->role) {
    case CHARM_THREADS:
        return "tern-bench-charm-threads";
    case CHARM_MPI:
    case CHARM_TRAM:
        return "tern-bench-charm-mpi";
    case CHARM_FT:
        return "tern-bench-charm-ft";
    case RAW_MPI:
        return which->raw_app ? which->raw_app : "tern-bench";
    default:
        return which->app ? which->app : "tern-bench";
    }
}

const char *why_absent(const struct bench *bench, const struct contender *contender) {
    const bool twin = contender->role & TWINS;
    if (!have_program(bench, program_of(contender))) {
        return twin ? "no such build in CHARM_HOME" : "its program is not built";
    }
    const bool listens = contender->which->two_hosts || (twin && contender->role != CHARM_THREADS);
    return listens && !bench->machine.second_host ? bench->machine.no_hosts : nullptr;
}

int ranks_of(const struct contender *contender) {
    return contender->role & (PERFECT | ALLOWANCE) ? 1 : contender->which->ranks;
}

static void add_twin_arguments(struct command *command, const struct bench *bench,
                               const struct contender *contender) {
    const struct bench_case *which = contender->which;
    const struct work work = work_of(which, bench->quick, bench->laps);
    const int64_t numbers[] = {which->ranks,
                               work.objects,
                               work.bytes,
                               work.rounds,
                               work.turns,
                               work.laps,
                               contender->role == CHARM_TRAM ? AGGREGATED : work.variant};
    add_words(command, which->twin);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        add_word(command, "%" PRId64, numbers[i]);
    }
    add_words(command, which->twin_flags ? which->twin_flags : "+LBOff");
    if (contender->role & (CHARM_THREADS | CHARM_FT)) {
        add_word(command, "+p%d", which->ranks);
        add_word(command, "+pemap");
        add_word(command, "%d,%d", bench->machine.cpus[0], bench->machine.cpus[1]);
    }
}

static void add_own_arguments(struct command *command, const struct bench *bench,
                              const struct contender *contender) {
    if (bench->quick) {
        add_word(command, "--quick");
    }
    if (bench->laps) {
        add_word(command, "--laps=%d", bench->laps);
    }
    add_word(command, "--side=%s", contender->role == RAW_MPI ? "mpi" : "tern");
    add_word(command, "%s", contender->which->name);
}

static void add_program(struct command *command, const struct bench *bench,
                        const struct contender *contender) {
    const struct bench_case *which = contender->which;
    add_word(command, "%s/%s", bench->folder, program_of(contender));
    if (contender->role & TWINS) {
        add_twin_arguments(command, bench, contender);
    } else if (which->app) {
        add_words(command, bench->quick ? which->tiny : which->arguments);
    } else {
        add_own_arguments(command, bench, contender);
    }
    if (contender->role == TERN) {
        add_words(command, which->flags);
    } else if (contender->role & (UNBALANCED | PERFECT)) {
        add_word(command, "--tern-lb=none");
    } else if (contender->role == SWEEP) {
        add_word(command, "--tern-lb=%s", contender->strategy);
        add_word(command, "--tern-lb-period=%d", contender->period);
    }
}

static void add_binding(struct command *command, int cpu) {
    add_words(command, "taskset -c");
    add_word(command, "%d", cpu);
}

/* A rank has a core to itself where there are enough. On two hosts it inherits its host's. */
static void add_launch(struct command *command, const struct bench *bench,
                       const struct contender *contender) {
    const int ranks = ranks_of(contender);
    const bool two_hosts = contender->which->two_hosts;
    if (two_hosts) {
        add_binding(command, bench->machine.cpus[0]);
    }
    add_word(command, "%s", MPIEXEC);
    if (two_hosts || ranks > CORES) {
        add_words(command, two_hosts ? "-host " FIRST_HOST "," SECOND_HOST " -n" : "-n");
        add_word(command, "%d", ranks);
        add_program(command, bench, contender);
        return;
    }
    for (int rank = 0; rank < ranks; rank++) {
        add_words(command, rank ? ": -n 1" : "-n 1");
        add_binding(command, bench->machine.cpus[rank]);
        add_program(command, bench, contender);
    }
}

/* The ranks bind themselves. */
static void add_supervisor(struct command *command, const struct bench *bench,
                           const struct contender *contender) {
    if (contender->role == CHARM_FT) {
        /* Charm++ leaves a file in its working directory. */
        add_words(command, "env -C");
        add_word(command, "%s", bench->folder);
        add_word(command, "%s/tern-bench-charmrun", bench->folder);
        add_word(command, "++local");
        return;
    }
    add_tern_command(command, bench, "run --job");
    add_word(command, "-n%d", ranks_of(contender));
    add_words(command, contender->role & WITHOUT_STANDBY ? "--no-standby" : nullptr);
    if (contender->which->two_hosts) {
        add_word(command, "--hosts=" FIRST_HOST "," SECOND_HOST);
        add_word(command, "--rsh=%s/tern-bench-rsh", bench->folder);
    }
}

struct outcome launch(const struct bench *bench, const struct contender *contender) {
    struct command command = {};
    const bool supervised = contender->which->supervised && contender->role != UNSUPERVISED;
    if (supervised) {
        add_supervisor(&command, bench, contender);
    }
    if (supervised || contender->role == CHARM_THREADS) {
        add_program(&command, bench, contender);
    } else {
        add_launch(&command, bench, contender);
    }
    if (bench->verbose) {
        show_command(&command);
    }
    struct command environment =
        mpi_environment(bench->folder, contender->which->two_hosts ? &bench->machine : nullptr,
                        contender->which->ranks);
    const bool disturbed = contender->which->disturbed && contender->role != PERFECT;
    const pid_t busy = disturbed ? start_busy_process(&bench->machine) : 0;
    const struct running job = start_command(&command, &environment, bench->deadline);
    struct outcome outcome = supervised ? attend(bench, contender, &job) : finish_command(&job);
    if (busy) {
        end_child(busy);
    }
    if (bench->verbose && !outcome.failure) {
        fprintf(stderr, "%s%s", outcome.errors, outcome.output);
    }
    free_command(&environment);
    free_command(&command);
    return outcome;
}

void explain_failure(const char *name, const char *label, const struct outcome *outcome) {
    warnx("%s: %s %s", name, label, outcome->failure);
    fprintf(stderr, "%s%s", outcome->output, outcome->errors);
}
