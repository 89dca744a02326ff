/* Opening, running and closing a job, in the order that the modules depend on each other. */
#include "runtime/binding.h"
#include "runtime/chaos.h"
#include "runtime/control/controllers.h"
#include "runtime/control/pause.h"
#include "runtime/control/quiet.h"
#include "runtime/crash.h"
#include "runtime/model/archive.h"
#include "runtime/model/config.h"
#include "runtime/model/gather.h"
#include "runtime/model/handler.h"
#include "runtime/model/ledger.h"
#include "runtime/model/migration.h"
#include "runtime/model/output.h"
#include "runtime/model/partial.h"
#include "runtime/model/sequencer.h"
#include "runtime/model/task.h"
#include "runtime/model/timer.h"
#include "runtime/registry.h"
#include "runtime/scheduler.h"

#include <malloc.h>

static struct {
    bool open;
    int argc;
    char **argv; /* a copy of the program's list, less Tern's flags */
    struct options options;
} job;

/* Rank 0's options hold, since a launcher may not pass the environment on to other hosts. */
static void agree_on_options(int argc, char **argv) {
    struct text problem = {};
    job.argc = argc;
    job.argv = memory_zeroed((size_t)argc + 1, sizeof *job.argv);
    for (int i = 0; i < argc; i++)
        job.argv[i] = argv[i];
    if (world.rank == ROOT)
        options_read(&job.options, &job.argc, job.argv, &problem);
    if (world.ranks > WORLD_MOST_RANKS && !problem.length)
        text_add(&problem, "the job has %d ranks, and the limit is %d", world.ranks,
                 WORLD_MOST_RANKS);
    world_agree(&problem);
    world_share(&job.options, sizeof job.options);
    if (job.options.help) {
        if (world.rank == ROOT)
            options_print_help(stdout);
        world_exit(0);
    }
}

static void agree_on_program(void) {
    struct text problem = {};
    registry_open(&problem);
    uint64_t first_ranks = registry.fingerprint;
    world_share(&first_ranks, sizeof first_ranks);
    if (first_ranks != registry.fingerprint && !problem.length)
        text_add(&problem, "rank %d runs another program, or another build, than rank 0",
                 world.rank);
    world_agree(&problem);
}

static void open_job(int communicator, int argc, char **argv, bool embedded) {
    if (job.open)
        fail("Tern is open already");
    world_open(communicator);
    clock_open();
    agree_on_options(argc, argv);
    agree_on_program();
    job.options.embedded = embedded;

    const struct options *options = &job.options;
    rt = (struct runtime){.first_count = options->counter_start,
                          .random = scramble(~(uint64_t)world.rank),
                          .after_always = options->chaos ? AFTER_CHAOS : 0};
    handler_tidy();
    *handler_stand_in() = (struct object){.serial = rt.first_count};

    controllers_due = 0;
    chaos_open(options->chaos_seed);
    transport_open(!options->only_mpi, binding_open(!options->unbound), rt.first_count);
    collections_open();
    telemetry_open();
    job.open = true;
    context = BETWEEN_RUNS;

    struct text problem = {};
    CONTROLLERS_EACH(open, (options, &problem));
    world_agree(&problem);
    CONTROLLERS_EACH(begin, (&problem));
    if (problem.length)
        CONTROLLERS_EACH(failed, (1));
    world_agree(&problem);
    telemetry.began = rt.now = clock_ticks();
}

void tern_open_(int communicator, int argc, char **argv) {
    if (getenv("TERN_IDENTIFY"))
        fail("tern run can't supervise a program that embeds Tern with tern_open: it can't save "
             "the rest of that program; start it with mpirun");
    open_job(communicator, argc, argv, true);
}

static void require_between_runs(const char *call) {
    if (!job.open)
        fail("%s needs tern_open first", call);
    if (context != BETWEEN_RUNS)
        fail("%s can't be called during a run", call);
}

static void run_start_callback(tern_start *start) {
    rt.object = handler_stand_in();
    context = IN_START;
    start(job.argc, job.argv);
    context = IN_RUNTIME;
    handler_tidy();
    (void)scheduler_poll();
}

int tern_run(tern_start *start) {
    require_between_runs("tern_run");
    context = IN_RUNTIME;
    crash_open();
    /* No rank is still reading the last run's configuration. */
    collective_meet();
    bool restored = false;
    CONTROLLERS_EACH(restore, (&restored));
    controllers_start();
    if (world.rank == ROOT && start && !restored)
        run_start_callback(start);
    /* The first follows the configuration down the tree; after the second, all ranks have it. */
    collective_share(nullptr, 0);
    collective_meet();
    quiet_restart();

    int status = 0;
    do {
        pause_resume();
        scheduler_run();
    } while (pause_run(&status));

    controllers_stop();
    scheduler_await_sent();
    crash_close();
    context = BETWEEN_RUNS;
    return status;
}

void tern_close(void) {
    require_between_runs("tern_close");
    CONTROLLERS_EACH(close, ());
    controllers_keep(nullptr);
    outputs_close();
    crash_open();
    collections_close();
    crash_close();
    /* A DESTROY hook may have failed, and the root has to hear of that. */
    collective_meet();
    scheduler_await_sent();
    scheduler_close();
    pause_close();
    quiet_close();
    collective_close();
    timers_close();
    tasks_close();
    partials_close();
    ledgers_close();
    sequencer_close();
    gathers_close();
    migration_close();
    archive_close();
    chaos_close();
    configs_close();
    telemetry_close();
    vector_free(&rt.lent);
    context = OUTSIDE;
    if (!transport_close())
        world_exit(1);
    pool_close();
    binding_close();
    registry_close();
    world_close();
    free(job.argv);
    job.open = false;
}

int tern_main(int argc, char **argv, tern_start *start) {
    /* Objects and payloads come and go. Handing their pages back each time would cost more in page
     * faults than moving them does. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    if (getenv("TERN_IDENTIFY"))
        return world_identify();
    const int everyone = world_start(&argc, &argv);
    open_job(everyone, argc, argv, false);
    const int status = tern_run(start);
    tern_close();
    (void)fflush(nullptr);
    world_finish();
    crash_hand_back();
    return status;
}

static void require_open(const char *call) {
    if (unlikely(!job.open))
        fail("%s can only be called while Tern is running", call);
}

int tern_rank(void) {
    require_open("tern_rank");
    return world.rank;
}

int tern_ranks(void) {
    require_open("tern_ranks");
    return world.ranks;
}

double tern_time(void) {
    require_open("tern_time");
    return clock_seconds(clock_ticks() - telemetry.began);
}

tern_stats tern_get_stats(void) {
    require_open("tern_get_stats");
    const struct entry_totals all = telemetry_all_entries();
    return (tern_stats){
        .busy_seconds = clock_seconds(all.ticks),
        .paused_seconds = clock_seconds(telemetry.paused),
        .handlers = all.calls,
        .sent = transport.sent - rt.first_count,
        .forwarded = telemetry.forwarded,
        .objects = telemetry_objects(),
        .arrivals = telemetry.arrivals,
        .copied_bytes = msg_copied_bytes,
        .balancing_steps = telemetry.balancing_steps,
        .imbalance = telemetry.imbalance,
    };
}
