/* Fault tolerance as a controller: each rank's side of restoring and of taking checkpoints. */
#include "ft/coordinator.h"
#include "ft/copies.h"
#include "ft/directory.h"
#include "ft/disk.h"
#include "ft/headroom.h"
#include "ft/slot.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Between looks at the clock, the agent's requests, signals and the disk. */
static constexpr double SHORT_TICK = 0.002;
static constexpr double LONG_TICK = 0.02;

static struct {
    const struct options *options;
    struct orders orders;
    struct directories directories;
    struct recovery recovery;
    bool supervised, active;
    bool succeeding; /* a later generation, until all its ranks have begun */
    bool fresh;      /* it has yet to start */
    bool acting;
    bool told;        /* the present root, of SIGTERM */
    json_int_t masks; /* so far */
    double went_at;   /* when the agent gave the word */
    struct copies_progress progress;
    struct plan plan;
    size_t size; /* of this rank's part */
    double blocked;
    struct background warmer; /* gets the pages of the slot, ahead of a handover */
    struct background stager; /* puts the part on disk */
    struct sigaction earlier;
    bool catching;
} ft;

static volatile sig_atomic_t terminated;

static void on_terminate(int number) {
    terminated = number;
}

static void open_ft(const struct options *options, struct text *problem) {
    ft.options = options;
    ft.supervised = agent_supervises();
    const bool on_disk = *options->checkpoint_dir;
    const bool timed = options->checkpoint_seconds > 0;
    if (options->embedded && (ft.supervised || on_disk || timed || *options->restart))
        text_add(problem, "a program that embeds Tern with tern_open can't be checkpointed or "
                          "restarted: Tern can't save the rest of that program");
    else if (timed && !ft.supervised && !on_disk)
        text_add(problem, "--tern-checkpoint has nowhere to keep checkpoints; start the job with "
                          "tern run, or give --tern-checkpoint-dir");
}

static void begin(struct text *problem) {
    agent_await_orders(&ft.orders, problem);
    ft.succeeding = !ft.orders.first;
    ft.went_at = real_seconds();
    if (tern_rank() == 0 && !problem->length)
        directories_open(&ft.directories, ft.options, ft.orders.first, problem);
}

static struct recovery recover(void) {
    const struct directories *directories = &ft.directories;
    const bool same = !strcmp(directories->save, directories->restart);
    const struct recovery recovery = recovery_run(&(struct sources){
        .store = ft.supervised ? ft.orders.store : nullptr,
        .own = same || !ft.orders.first ? directories->save : "",
        .restart = same ? "" : directories->restart,
        .origin_id = ft.orders.origin_id,
        .last_id = ft.orders.last_id,
    });
    if (!recovery.parts && ft.orders.expect)
        fail("the job can't be recovered: both copies of a part of its checkpoint are lost or "
             "damaged, and %s",
             *directories->save ? "there is no whole one on disk"
                                : "it keeps none on disk (see --tern-checkpoint-dir)");
    if (!recovery.parts && *directories->restart)
        fail("--tern-restart found no whole checkpoint in %s", directories->restart);
    return recovery;
}

static void restore(bool *restored) {
    ft.succeeding = false;
    if (!ft.supervised && !*ft.options->checkpoint_dir && !*ft.options->restart)
        return;
    collective_share(&ft.directories, sizeof ft.directories);
    const char *directory = ft.directories.save;
    if (*directory && access(directory, W_OK))
        fail("rank %d can't write to the checkpoint directory %s, which every host must share: %s",
             tern_rank(), directory, strerror(errno));
    ft.recovery = recover();
    *restored = ft.recovery.parts > 0;
    ft.fresh = true;
    if (!ft.supervised && !*directory)
        return;
    /* Under tern run the signal is the supervisor's to act on. */
    ft.catching =
        !ft.supervised &&
        !sigaction(SIGTERM, &(struct sigaction){.sa_handler = on_terminate, .sa_flags = SA_RESTART},
                   &ft.earlier);
}

/* What the supervisor did while no generation ran ends only now. */
static void announce_news(void) {
    for (size_t i = 0; tern_rank() == 0 && i < json_array_size(ft.orders.news); i++) {
        json_t *event = json_array_get(ft.orders.news, i);
        const bool last = i + 1 == json_array_size(ft.orders.news);
        if (!strcmp(field_text(event, "event"), "failure"))
            json_object_update_new(event, json_pack("{si sI}", "ranks", tern_ranks(), "checkpoint",
                                                    (json_int_t)ft.recovery.name.number));
        json_object_set_new(event, "generation", json_integer((json_int_t)ft.orders.generation));
        controller_announce(field_text(event, "event"), tern_time(),
                            field_real(event, "seconds") + (last ? real_seconds() - ft.went_at : 0),
                            field_text(event, "reason"), json_incref(event));
    }
    json_decref(ft.orders.news);
    ft.orders.news = nullptr;
}

static void start(const json_t *saved) {
    ft.active = ft.supervised || *ft.directories.save;
    if (!ft.active)
        return;
    ft.masks = ft.fresh ? 0 : field_whole(saved, "masks") + 1;
    notes_restart();
    slots_open(ft.supervised ? ft.orders.store : nullptr, ft.orders.generation, (uint64_t)ft.masks);
    const struct setting setting = {ft.options, &ft.orders, ft.directories.save, ft.supervised,
                                    copies_open(ft.supervised)};
    if (tern_rank() == 0 && ft.fresh)
        coordinator_open(&setting, &ft.recovery);
    else if (tern_rank() == 0)
        coordinator_resume(&setting, saved);
    ft.fresh = false;
}

/* It is for the next root of this generation, not for checkpoints. */
static json_t *save(void) {
    json_t *saved = ft.active && !ft.acting && tern_rank() == 0 ? coordinator_save() : nullptr;
    json_object_set_new(saved, "masks", json_integer(ft.masks));
    return saved;
}

static void stop(void) {
    if (!ft.active || ft.acting)
        return;
    ft.active = ft.told = false;
    (void)background_ended(&ft.warmer, true);
    (void)background_ended(&ft.stager, true);
    collective_meet();
    if (tern_rank() == 0)
        coordinator_close();
    collective_share(nullptr, 0);
    copies_close();
}

static json_t *answer(const json_t *request) {
    const char *is = field_text(request, "is");
    if (!strcmp(is, "stop") && field_flag(request, "discard")) {
        pause_to_exit(EXIT_TERMINATED);
        return server_done("the job is ending, unsaved");
    }
    if (ft.active)
        return coordinator_answer(request);
    return strcmp(is, "checkpoint") != 0 && strcmp(is, "stop") != 0
               ? nullptr
               : server_refusal("the job has nowhere to keep checkpoints: it was started with "
                                "neither tern run nor --tern-checkpoint-dir");
}

static bool is_busy(void) {
    return ft.active && coordinator_is_busy();
}

/* Their checkpoint copies come too. */
static bool has_room(uint64_t bytes) {
    return bytes * (ft.supervised ? 3 : ft.active ? 2 : 1) <= headroom_here();
}

static void report_copied(int error, double seconds) {
    note_report((struct note){
        .kind = NOTE_COPIED, .error = error, .blocked = ft.blocked, .cost = ft.blocked + seconds});
    if (error && ft.plan.to_disk)
        note_report((struct note){.kind = NOTE_STAGED});
}

static void merge_sizes(void *into, const void *from, size_t) {
    struct sizes *a = into;
    const struct sizes *b = from;
    *a = (struct sizes){a->all + b->all, MAX_OF(a->largest, b->largest),
                        MAX_OF(a->lacking, b->lacking)};
}

static void keep_any_error(void *into, const void *from, size_t size) {
    if (!*(const int *)into)
        memcpy(into, from, size);
}

static bool has_copied(void) {
    while (!ft.progress.finished && !copies_are_waiting())
        ft.progress = copies_advance();
    return ft.progress.finished;
}

static bool never(void) {
    return false;
}

/* Returns only if the copies can't be made. Otherwise the supervisor ends this generation. */
static void hand_over(int hosts) {
    ft.progress = (struct copies_progress){};
    collective_await(has_copied);
    int error = ft.progress.error;
    collective_combine(&error, sizeof error, keep_any_error);
    if (error) {
        copies_discard(ft.plan.which);
        report_copied(error, 0);
        return;
    }
    controllers_stop();
    (void)fflush(nullptr);
    collective_meet();
    if (tern_rank() == 0)
        coordinator_hand_over(hosts);
    collective_await(never);
}

static int reserve(void) {
    return copies_reserve(ft.plan.which, ft.size);
}

static void take_checkpoint(void) {
    ft.size = image_measure();
    struct sizes sizes = {ft.size, ft.size, copies_lacking(ft.size)};
    collective_combine(&sizes, sizeof sizes, merge_sizes);
    if (tern_rank() == 0)
        ft.plan = coordinator_plan(sizes);
    collective_share(&ft.plan, sizeof ft.plan);
    if (ft.plan.skip)
        return;
    if (tern_rank() == controller_host())
        slots_remove_stale(ft.plan.kept_id);
    collective_meet();
    if (ft.plan.warm) {
        background_start(&ft.warmer, reserve);
        return;
    }
    int error = reserve();
    collective_combine(&error, sizeof error, keep_any_error);
    if (error) {
        copies_discard(ft.plan.which);
        report_copied(error, 0);
        return;
    }
    /* What was printed before the checkpoint won't be printed again after it. */
    (void)fflush(nullptr);
    const int hosts = ft.plan.handover ? copies_bequeath(coordinator_staying()) : 0;
    copies_write(ft.plan.name);
    ft.blocked = tern_time() - pause_began();
    if (ft.plan.handover)
        hand_over(hosts);
}

static void act(void) {
    ft.acting = true;
    take_checkpoint();
    ft.acting = false;
}

static int stage(void) {
    return disk_stage(ft.directories.save, copies_own());
}

static bool has_news_of_signal(void) {
    if (!terminated || ft.told)
        return false;
    return ft.told = true;
}

static void doze(void) {
    if (has_news_of_signal())
        controller_petition(json_pack("{ss}", "is", "stop"));
}

static void tick(void) {
    if (!ft.active)
        return;
    const struct copies_progress progress = copies_advance();
    if (progress.finished)
        report_copied(progress.error, progress.seconds);
    if (progress.finished && !progress.error && ft.plan.to_disk)
        background_start(&ft.stager, stage);
    if (background_ended(&ft.stager, false))
        note_report((struct note){.kind = NOTE_STAGED, .error = ft.stager.result});
    /* An error will come again in the handover's pause, and be dealt with then. */
    if (background_ended(&ft.warmer, false))
        note_report((struct note){.kind = NOTE_WARMED});
    if (has_news_of_signal())
        note_send(0, (struct note){.kind = NOTE_TERMINATED}, nullptr, 0);
    announce_news();
    if (tern_rank() == 0) {
        (void)directories_try_lock();
        coordinator_tick();
    }
    const bool watchful = tern_rank() == 0 || ft.warmer.work || ft.stager.work;
    controller_wake_in(watchful ? SHORT_TICK : LONG_TICK);
}

static void receive(int from, const void *head, const void *bytes, size_t size) {
    const struct note *note = head;
    if (!ft.active)
        return;
    struct note all;
    if (note->kind <= NOTE_TAKEN)
        copies_receive(from, note, bytes, size);
    else if (note->kind == NOTE_TERMINATED)
        coordinator_receive(note);
    else if (note_merge(note, &all))
        coordinator_receive(&all);
}

/* Every rank says so, since its agent must hear that before it sees the rank exit. */
static void end_run(int status) {
    (void)fflush(nullptr);
    stop();
    agent_tell(json_pack("{ss si}", "is", "finished", "status", status));
}

/* What keeps a later generation from beginning may pass, so that counts as a death. */
static void failed(int status) {
    if (!ft.succeeding)
        agent_tell(json_pack("{ss si}", "is", "failed", "status", status));
}

static void close_ft(void) {
    if (ft.catching)
        sigaction(SIGTERM, &ft.earlier, nullptr);
    directories_close();
    agent_close();
    json_decref(ft.orders.news);
    memset(&ft, 0, sizeof ft);
}

const struct controller ft_controller = {
    .name = "ft",
    .open = open_ft,
    .begin = begin,
    .restore = restore,
    .start = start,
    .save = save,
    .stop = stop,
    .answer = answer,
    .is_busy = is_busy,
    .has_room = has_room,
    .tick = tick,
    .doze = doze,
    .receive = receive,
    .act = act,
    .end_run = end_run,
    .failed = failed,
    .crashed = agent_tell_crashed,
    .close = close_ft,
};
