#include "ft/coordinator.h"

#include "ft/disk.h"
#include "ft/interval.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PENDING_OUTPUT = 64 << 20, WORTH_WARMING = 1 << 20 };

/* In seconds. */
static constexpr double FIRST_LOOK = 0.1;
static constexpr double AFTER_RECOVERY = 0.02;
static constexpr double FIRST_RETRY = 0.5;
static constexpr double LONGEST_RETRY = 60;
/* The automatic interval keeps the disk busy for at most this share of the time. */
static constexpr double DISK_SHARE = 0.1;

enum stage { IDLE, PAUSING, WARMING, COPYING, STAGING, COMMITTING };

static struct {
    struct setting setting;
    enum stage stage;
    struct plan plan;
    double due, disk_due, retry;
    bool timed;      /* a checkpoint has been taken, so its cost is known */
    bool recovering; /* the next one only restores redundancy */
    bool terminated, stopping;
    bool requested;   /* the one under way; the agents may be about to put it on disk */
    uint64_t request; /* the highest that is being served */
    uint64_t asked, asked_for_disk; /* the highest that have come */
    bool owes_answer; /* without a supervisor, a request is answered once it is served */
    json_t *handover; /* a request that waits, or is being served */
    uint64_t last_id; /* that was committed in memory */
    /* The checkpoint under way. */
    bool copied, staged;
    struct note worst_copy, worst_stage;
    uint64_t bytes;
    double began;
    struct background committer;
    int *outputs;
    size_t output_count;
    int last_error;
} root;

static bool is_periodic(void) {
    return root.setting.options->checkpoint_seconds != CHECKPOINT_OFF;
}

static bool is_automatic(void) {
    return root.setting.options->checkpoint_seconds == CHECKPOINT_AUTO;
}

static json_t *name_checkpoint(json_t *message, struct checkpoint_name name, uint64_t parts) {
    json_object_set_new(message, "id", json_sprintf("%016" PRIx64, name.id));
    json_object_set_new(message, "parts", json_integer((json_int_t)parts));
    return message;
}

/* Returns whether there are any. */
static bool list_outputs(void) {
    free(root.outputs);
    root.outputs = image_output_files(&root.output_count);
    return root.output_count > 0;
}

/* A checkpoint relies on the output files being as long as it says. So does one in memory, once it
 * can outlive this host and what is in its cache. */
static int sync_outputs(void) {
    for (size_t i = 0; i < root.output_count; i++)
        if (fdatasync(root.outputs[i]) && errno != EINVAL && errno != EROFS)
            return errno;
    return 0;
}

static void require_synced(int error) {
    if (error)
        fail("tern_output can't sync its files: %s", strerror(error));
}

static void take_over(const struct setting *setting) {
    memset(&root, 0, sizeof root);
    root.setting = *setting;
    if (is_periodic())
        image_defer_output();
}

void coordinator_open(const struct setting *setting, const struct recovery *recovery) {
    take_over(setting);
    root.plan.name.number = recovery->highest;
    root.plan.kept_id = root.last_id = recovery->name.id;
    root.recovering = recovery->parts && setting->supervised;
    root.due = tern_time() + (!is_periodic()    ? INFINITY
                              : root.recovering ? AFTER_RECOVERY
                              : is_automatic()  ? FIRST_LOOK
                                                : setting->options->checkpoint_seconds);
    if (setting->hosts > 1 && list_outputs())
        require_synced(sync_outputs());
    json_t *running = json_pack("{ss sI ss ss sb}", "is", "running", "restored",
                                (json_int_t)recovery->name.number, "from",
                                !recovery->parts      ? "start"
                                : recovery->from_disk ? "disk"
                                                      : "memory",
                                "directory", setting->directory, "checkpoints", is_periodic());
    if (!running)
        fail("the name of the checkpoint directory must be UTF-8");
    agent_tell(recovery->parts ? name_checkpoint(running, recovery->name, recovery->parts)
                               : running);
}

json_t *coordinator_save(void) {
    return json_pack("{sI sI so* sf sb sb}", "number", (json_int_t)root.plan.name.number, "id",
                     (json_int_t)root.last_id, "due", json_real(root.due), "disk_due",
                     root.disk_due, "timed", root.timed, "recovering", root.recovering);
}

void coordinator_resume(const struct setting *setting, const json_t *saved) {
    take_over(setting);
    root.plan.name.number = (uint64_t)field_whole(saved, "number");
    root.plan.kept_id = root.last_id = (uint64_t)field_whole(saved, "id");
    root.due = json_object_get(saved, "due") ? field_real(saved, "due") : INFINITY;
    root.disk_due = field_real(saved, "disk_due");
    root.timed = field_flag(saved, "timed");
    root.recovering = field_flag(saved, "recovering");
}

static bool is_asked(void) {
    return root.asked > root.request || root.terminated || root.handover;
}

bool coordinator_is_busy(void) {
    return root.stage != IDLE || is_asked();
}

/* No process can be relied on to outlive the others, so only the job's own directory will do. */
static json_t *answer_unsupervised(const json_t *request, bool stop) {
    if (stop && *field_text(request, "directory"))
        return server_refusal(
            "only a job of tern run can be saved to another directory than its own");
    root.terminated |= stop;
    root.asked_for_disk = ++root.asked;
    root.owes_answer = true;
    return json_null();
}

json_t *coordinator_answer(const json_t *request) {
    const char *is = field_text(request, "is");
    const bool checkpoint = !strcmp(is, "checkpoint"), stop = !strcmp(is, "stop");
    controller_wake_in(0);
    if (!root.setting.supervised)
        return checkpoint || stop ? answer_unsupervised(request, stop) : nullptr;
    if (checkpoint) {
        root.asked = (uint64_t)field_whole(request, "request");
        root.asked_for_disk = field_flag(request, "disk") ? root.asked : root.asked_for_disk;
        return server_done("a checkpoint will follow");
    }
    if (strcmp(is, "handover") != 0)
        return nullptr;
    root.handover = json_deep_copy(request);
    return json_null();
}

const char *coordinator_staying(void) {
    return field_text(root.handover, "staying");
}

static void refuse_handover(json_t *refusal) {
    json_decref(root.handover);
    root.handover = nullptr;
    controller_answer(refusal);
}

void coordinator_close(void) {
    (void)background_ended(&root.committer, true);
    if (list_outputs())
        require_synced(sync_outputs());
    if (*root.setting.directory)
        disk_abandon_all(root.setting.directory);
    free(root.outputs);
    json_decref(root.handover);
    memset(&root, 0, sizeof root);
}

struct plan coordinator_plan(struct sizes sizes) {
    const double now = tern_time();
    const uint64_t request = root.asked, bytes = sizes.all;
    if (root.handover && pause_exit_wanted())
        refuse_handover(server_refusal("the job ended first"));
    if (root.handover && (double)bytes > field_real(root.handover, "room"))
        refuse_handover(
            server_refusal("%s has too little free memory for its share of the job's %.1f MiB",
                           field_text(root.handover, "tightest"), (double)bytes / (1 << 20)));
    /* Untouched pages would be half of the time that a handover stops the program. */
    root.plan.warm = root.handover && !root.plan.warm && sizes.lacking >= WORTH_WARMING;
    if (root.plan.warm) {
        root.plan.skip = false;
        root.stage = WARMING;
        return root.plan;
    }
    const bool asked =
        is_asked() || root.recovering || image_pending_output() > MOST_PENDING_OUTPUT;
    root.plan.handover = root.handover;
    const double affordable = interval_affordable(interval_first_cost(sizes.largest));
    const bool early = is_automatic() && !root.timed && now < affordable;
    root.plan.skip = !asked && (early || now < root.due);
    if (root.plan.skip) {
        root.due = early ? affordable : root.due;
        root.stage = IDLE;
        return root.plan;
    }
    root.plan.name = (struct checkpoint_name){root.plan.name.number + 1, part_random_id()};
    root.plan.to_disk =
        *root.setting.directory && !root.handover &&
        (!root.setting.supervised || root.terminated || root.asked_for_disk > root.request ||
         (request == root.request && now >= root.disk_due));
    root.requested = request > root.request;
    root.request = root.handover ? root.request : request;
    root.stopping = root.terminated;
    root.stage = COPYING;
    root.copied = root.staged = false;
    root.worst_copy = root.worst_stage = (struct note){};
    root.bytes = bytes;
    root.began = pause_began();
    return root.plan;
}

/* `why_not` is nullptr if it succeeded. */
static void end_checkpoint(const char *why_not) {
    root.stage = IDLE;
    if (root.plan.handover)
        refuse_handover(server_refusal("%s", why_not));
    const bool answers = root.owes_answer && root.request == root.asked;
    if (answers) {
        root.owes_answer = false;
        controller_answer(why_not ? server_refusal("%s", why_not)
                          : root.stopping
                              ? server_done("the job is saved; to resume it, add --tern-restart=%s "
                                            "to the program's arguments",
                                            root.setting.directory)
                              : server_done("checkpoint %" PRIu64 " is complete, in %s",
                                            root.plan.name.number, root.setting.directory));
        /* Unlike a signal, a stop is called off if the job can't be saved. */
        if (root.stopping && why_not)
            root.terminated = root.stopping = false;
    }
    if (!root.stopping)
        return;
    if (!why_not && !answers)
        (void)fprintf(stderr, "tern: saved on SIGTERM; go on with --tern-restart=%s\n",
                      root.setting.directory);
    root.terminated = root.stopping = false;
    root.due = INFINITY;
    pause_to_exit(EXIT_TERMINATED);
}

/* The same complaint isn't repeated, and tries come ever more seldom. */
static void give_up(int error, bool on_disk) {
    const char *store = root.setting.supervised ? root.setting.orders->store : "memory";
    struct text why = {};
    text_add(&why, "a checkpoint of %.1f MiB could not be written to %s: %s",
             (double)root.bytes / (1 << 20), on_disk ? root.setting.directory : store,
             error == ENOMEM ? "too little memory is free, or allowed to the job"
                             : strerror(error));
    if (error != root.last_error)
        (void)fprintf(stderr, "tern: %s; the job goes on, and any earlier checkpoint stays\n",
                      why.chars);
    root.last_error = error;
    agent_tell(json_pack("{ss ss sI}", "is", "skipped", "why", why.chars, "request",
                         (json_int_t)root.request));
    if (root.plan.to_disk)
        disk_abandon(root.setting.directory, root.plan.name);
    root.retry = fmin(fmax(2 * root.retry, FIRST_RETRY), LONGEST_RETRY);
    root.disk_due = tern_time() + root.retry;
    if (is_periodic() && !(on_disk && root.setting.supervised))
        root.due = tern_time() + fmax(root.retry, root.setting.options->checkpoint_seconds);
    end_checkpoint(why.chars);
}

static double next_interval(void) {
    const struct options *options = root.setting.options;
    const struct orders *orders = root.setting.orders;
    if (!is_automatic())
        return is_periodic() ? options->checkpoint_seconds : INFINITY;
    return interval_best(root.worst_copy.cost, interval_mtbf(options->mtbf, orders->failures,
                                                             fmax(orders->seconds, tern_time())));
}

static void commit_in_memory(void) {
    const double interval = next_interval();
    root.due = tern_time() + interval;
    root.timed = true;
    if (!root.setting.supervised)
        return;
    if ((root.requested || root.plan.handover) && list_outputs())
        require_synced(sync_outputs());
    root.plan.which ^= 1;
    root.plan.kept_id = 0;
    root.last_id = root.plan.name.id;
    agent_tell(name_checkpoint(
        json_pack("{ss sb sI sI si sf sf sf sI sb}", "is", "committed", "handover",
                  root.plan.handover, "number", (json_int_t)root.plan.name.number, "bytes",
                  (json_int_t)root.bytes, "hosts", root.setting.hosts, "blocked",
                  root.worst_copy.blocked, "seconds", tern_time() - root.began, "interval",
                  is_periodic() ? interval : 0, "request", (json_int_t)root.request, "progress",
                  !root.recovering),
        root.plan.name, (uint64_t)tern_ranks()));
    root.recovering = false;
    if (!root.plan.handover) /* then the next generation writes them */
        image_commit_output();
}

void coordinator_hand_over(int hosts) {
    root.setting.hosts = hosts;
    root.worst_copy.blocked = tern_time() - root.began;
    commit_in_memory();
}

static int commit_on_disk(void) {
    const int error = sync_outputs();
    return error ? error
                 : disk_commit(root.setting.directory, root.plan.name, (uint64_t)tern_ranks());
}

static void succeed(void) {
    root.retry = 0;
    root.last_error = 0;
    controller_announce("checkpoint", root.began, root.worst_copy.blocked,
                        root.requested ? "it was asked for" : "it was due",
                        json_pack("{sI sI sb sf}", "number", (json_int_t)root.plan.name.number,
                                  "bytes", (json_int_t)root.bytes, "disk", root.plan.to_disk,
                                  "took", tern_time() - root.began));
    end_checkpoint(nullptr);
}

static void finish_on_disk(int error) {
    if (!root.plan.to_disk) {
        require_synced(error);
        succeed();
        return;
    }
    if (error) {
        give_up(error, true);
        return;
    }
    if (is_automatic())
        root.disk_due = root.began + (tern_time() - root.began) / DISK_SHARE;
    if (!root.setting.supervised) {
        root.due = fmax(root.due, root.disk_due);
        image_commit_output();
    }
    agent_tell(json_pack("{ss sI sI}", "is", "saved", "number", (json_int_t)root.plan.name.number,
                         "request", (json_int_t)root.request));
    succeed();
}

static void advance(void) {
    if (root.stage == COPYING && root.copied) {
        root.stage = STAGING;
        if (!root.worst_copy.error)
            commit_in_memory();
    }
    if (root.stage != STAGING || (root.plan.to_disk && !root.staged))
        return;
    if (root.worst_copy.error) {
        give_up(root.worst_copy.error, false);
    } else if (!root.plan.to_disk && (root.setting.hosts < 2 || !list_outputs())) {
        succeed();
    } else if (root.worst_stage.error) {
        give_up(root.worst_stage.error, true);
    } else {
        (void)list_outputs();
        root.stage = COMMITTING;
        background_start(&root.committer, root.plan.to_disk ? commit_on_disk : sync_outputs);
    }
}

void coordinator_receive(const struct note *note) {
    if (note->kind == NOTE_TERMINATED) {
        root.terminated = true;
        controller_wake_in(0);
        return;
    }
    if (note->kind == NOTE_WARMED) {
        root.stage = IDLE;
        controller_wake_in(0);
        return;
    }
    if (note->kind == NOTE_COPIED) {
        root.copied = true;
        root.worst_copy = *note;
    } else {
        root.staged = true;
        root.worst_stage = *note;
    }
    advance();
}

void coordinator_tick(void) {
    if (background_ended(&root.committer, false))
        finish_on_disk(root.committer.result);
    const bool overflowing = root.retry <= 0 && image_pending_output() > MOST_PENDING_OUTPUT;
    const bool due = (tern_time() >= root.due || overflowing) && !controller_mask_waits();
    if (root.stage == IDLE && (due || is_asked())) {
        root.stage = PAUSING;
        pause_soon(&ft_controller, telemetry_step() > 0 && !root.handover);
    }
}
