#include "tools/sched/verbs.h"

#include "tools/command.h"
#include "tools/sched/core/simulate.h"
#include "tools/sched/queue.h"

#include <string.h>

int sched_help(void) {
    printf(
        "Usage: tern sched run [OPTIONS] [JOB-FILE]\n"
        "       tern sched submit [--queue NAME] -n RANKS [OPTIONS] PROGRAM [ARGUMENTS]\n"
        "       tern sched status [--json] | cancel JOB | close   [--queue NAME]\n"
        "       tern sched replay [OPTIONS] TRACE\n\n"
        "run: runs a queue of jobs, and shrinks and expands them as others come and go.\n"
        "  --cores N          of this host (all that you may use)\n"
        "  --hosts A:4,B:8    hosts and their cores (in Slurm, those of the allocation)\n"
        "  --queue NAME       for the other verbs (%s)\n"
        "  --stay             take submissions until `close`, as without a job file\n"
        "  --output DIR       for each job's NAME.out (the job's directory)\n"
        "  --power-cap WATTS  one budget for all jobs\n"
        "  --grace TIME       from telling a job to end until it is killed (%d)\n"
        "  --no-backfill      start jobs strictly in the order of their arrival\n"
        "  --rsh PROGRAM, --no-standby   as for tern run\n\n"
        "submit, and each line of a job file:\n"
        "  -n N | -n A-B      a rigid job, or a malleable one with A to B ranks\n"
        "  --moldable         the size is chosen at the start, and then stays\n"
        "  --prefer N         more ranks only when no other job wants the cores (B)\n"
        "  --job NAME         its name (the queue's, and a number)\n"
        "  --at TIME          arrives after this long, such as 90, 2.5m or 8h (0)\n"
        "  --estimate TIME    its run time at the preferred size, for backfilling (the limit)\n"
        "  --limit TIME       after which it is ended (none)\n"
        "  --env NAME=VALUE   added to its environment\n\n"
        "replay: simulates a Standard Workload Format trace, plain or gzip, beside FCFS and EASY.\n"
        "  --cores N          of the machine (from the trace's header)\n"
        "  --malleable P,...  percentages of the jobs (25,50,100)\n"
        "  --shrink F         a job runs on as little as 1/F of its recorded size (%g)\n"
        "  --grow F           and on as much as F times that size (%g)\n"
        "  --gain A-B         speed-up from twice that size, at most 2 (%g-%g)\n"
        "  --strict           a job is no more efficient below that size\n"
        "  --resize-cost TIME for which a resize stops a job (%g)\n"
        "  --seed N           for the gains and the choice of malleable jobs (0)\n"
        "  --json             print JSON in place of a table\n",
        DEFAULT_QUEUE, GRACE_SECONDS, DEFAULT_MODEL.shrink, DEFAULT_MODEL.grow,
        DEFAULT_MODEL.least_gain, DEFAULT_MODEL.greatest_gain, DEFAULT_MODEL.resize_seconds);
    return EXIT_SUCCESS;
}

int sched_main(int argc, char **argv) {
    static const struct {
        const char *name;
        int (*run)(int argc, char **argv);
    } verbs[] = {{"run", sched_run},        {"submit", sched_submit}, {"status", sched_control},
                 {"cancel", sched_control}, {"close", sched_control}, {"replay", sched_replay}};
    if (argc > 1 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")))
        return sched_help();
    for (size_t i = 0; argc > 1 && i < sizeof verbs / sizeof *verbs; i++)
        if (!strcmp(argv[1], verbs[i].name))
            return verbs[i].run(argc - 1, argv + 1);
    return command_fail(EXIT_USAGE, "sched takes run, submit, status, cancel, close or replay "
                                    "first; see tern sched --help");
}
