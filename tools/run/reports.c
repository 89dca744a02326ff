/* What the ranks say, and what their agents say of them. */
#include "tools/run/job.h"

#include <math.h>
#include <string.h>

/* For the ranks of a program that has failed to exit by themselves. */
static constexpr double FAILING_SECONDS = 1;

static void take_hello(struct job *job, struct host *host, struct generation *generation,
                       const json_t *hello) {
    const json_int_t rank = field_whole(hello, "rank"), ranks = field_whole(hello, "ranks");
    if (!generation) {
        channel_send(&host->channel, json_pack("{ss sI}", "is", "kill", "generation",
                                               field_whole(hello, "generation")));
    } else if (ranks != generation->ranks || rank < 0 || rank >= ranks ||
               generation->members[rank].host) {
        job_say(
            job,
            "%s started separate jobs in place of one of %d ranks, so it belongs to another MPI "
            "than the program; give the right one with --launcher",
            job->launcher.path, generation->ranks);
        job_end(job, EXIT_FAILURE);
    } else {
        generation->members[rank] = (struct member){.host = host, .pid = field_whole(hello, "pid")};
        generation->greeted++;
        generation->ready_at = job->loop.now;
    }
}

void reports_share_checkpoint(const struct job *job, struct host *host) {
    if (job->directory && *job->directory && host->share->ranks)
        channel_send(&host->channel,
                     json_pack("{ss sO*}", "is", "keep", "checkpoint", job->protection.checkpoint));
}

static void protect(struct job *job, json_int_t number, const json_t *report) {
    struct protection *protection = &job->protection;
    json_decref(protection->checkpoint);
    protection->checkpoint =
        number ? json_pack("{ss sI ss sI}", "directory", job->directory, "number", number, "id",
                           field_text(report, "id"), "parts", field_whole(report, "parts"))
               : nullptr;
    EACH_HOST (host, job)
        reports_share_checkpoint(job, host);
}

static void take_running(struct job *job, const json_t *report) {
    free(job->directory);
    job->directory = formatted("%s", field_text(report, "directory"));
    struct protection *protection = &job->protection;
    const char *restored = field_text(report, "id");
    if (!protection->origin)
        protection->origin = formatted("%s", restored);
    if (strcmp(restored, field_text(protection->checkpoint, "id")) != 0)
        protection->across_hosts = false;
    job->current->running = job->has_run = true;
    job->tries.of[MISHAP_LAUNCH] = 0;
    job->standby_due = job->loop.now + policy_standby_delay(job->standby_failures);
    protect(job, field_whole(report, "restored"), report);
    if (job->down_since > 0) {
        job->last_recovery = real_seconds() - job->down_since;
        job->recoveries++;
        job->down_since = 0;
    }
    json_array_clear(job->news);
    resizing_take_running(job);
    changes_renew(job);
}

static void answer_checkpoints(struct job *job, const json_t *report, const char *place) {
    char *text =
        formatted("checkpoint %lld is complete, in %s", field_whole(report, "number"), place);
    clients_answer_checkpoints(job, field_whole(report, "request"), true, text);
    free(text);
}

/* Ends the wait of a stop for its last checkpoint. */
static void note_served(struct job *job, const json_t *report) {
    const json_int_t request = field_whole(report, "request");
    job->served = request > job->served ? request : job->served;
    if (job->phase == PHASE_LAST_CHECKPOINT &&
        (request >= job->stop.request || field_flag(report, "handover")))
        stopping_save(job);
}

static void take_committed(struct job *job, json_t *report, bool current) {
    struct protection *protection = &job->protection;
    /* After a mask, another host's agent speaks for the root. */
    if (field_whole(report, "number") < field_whole(protection->checkpoint, "number"))
        return;
    protect(job, field_whole(report, "number"), report);
    json_decref(protection->report);
    protection->report = json_incref(report);
    protection->committed_at = real_seconds();
    protection->across_hosts = field_whole(report, "hosts") > 1 && current;
    protection->count++;
    if (field_flag(report, "progress"))
        job->tries = (struct tries){};
    if (!*job->directory)
        answer_checkpoints(job, report, job->options.store ? job->store : "memory");
    note_served(job, report);
}

static void take_skipped(struct job *job, const json_t *report) {
    char *text = formatted("the checkpoint failed: %s", field_text(report, "why"));
    clients_answer_checkpoints(job, field_whole(report, "request"), false, text);
    free(text);
    note_served(job, report);
}

/* What a program does after tern_main has returned may take any time. */
static void finish(struct job *job, const json_t *report, double seconds) {
    const int status = (int)field_whole(report, "status");
    /* A DESTROY hook, or the rest of main, can still fail. */
    if (job->phase == PHASE_FINISHING && !job->status)
        job->status = status;
    if (job->phase >= PHASE_FINISHING)
        return;
    job->status = status;
    job->deadline = job->loop.now + seconds;
    job_enter(job, PHASE_FINISHING);
}

static void take_vitals(struct job *job, json_t *vitals) {
    json_decref(job->current->vitals);
    job->current->vitals = json_incref(vitals);
    job->step = field_whole(vitals, "step");
    job->least = (int)fmax(job->least, field_real(vitals, "least"));
    job->greatest = (int)fmin(job->greatest, field_real(vitals, "greatest"));
}

static void take_event(struct job *job, json_t *event) {
    if (!strcmp(field_text(event, "event"), "wish"))
        changes_take_wish(job, field_whole(event, "ranks"));
    server_publish(&job->server, json_incref(event));
}

static void take_from_current(struct job *job, const struct message *said) {
    if (message_is(said, "running"))
        take_running(job, said->json);
    else if (message_is(said, "committed") && job->directory)
        take_committed(job, said->json, true);
    else if (message_is(said, "vitals"))
        take_vitals(job, said->json);
    else if (message_is(said, "event"))
        take_event(job, said->json);
    else if (message_is(said, "answer") && field_whole(said->json, "ticket") == job->ticket &&
             job->relayed_to)
        changes_take_answer(job, json_incref(json_object_get(said->json, "answer")));
    else if (message_is(said, "saved") && job->directory)
        answer_checkpoints(job, said->json, job->directory);
    else if (message_is(said, "skipped"))
        take_skipped(job, said->json);
    else if (message_is(said, "finished"))
        finish(job, said->json, INFINITY);
    else if (message_is(said, "failed"))
        finish(job, said->json, FAILING_SECONDS);
    else if (message_is(said, "crashed") && job->phase == PHASE_FINISHING)
        job->status = job->status ? job->status : EXIT_FAILURE;
    else if (message_is(said, "crashed"))
        job->current->crashed = true;
    if (field_flag(said->json, "handover") && job->phase == PHASE_LIVE)
        resizing_take_handover(job, field_real(said->json, "seconds"));
}

/* News of a death can overtake a rank's last words. A late checkpoint counts until the next
 * generation has said which one it found. */
static void take_from_retired(struct job *job, const struct message *said) {
    if (message_is(said, "committed") && job->directory && !(job->current && job->current->running))
        take_committed(job, said->json, job->protection.across_hosts);
}

static void take_frozen(struct job *job, struct host *host, struct generation *generation,
                        const json_t *report) {
    const bool stopped = field_flag(report, "stopped");
    if (job->phase == PHASE_FINISHING && stopped)
        job_end(job, job->status);
    else
        recovery_after(job, generation, MISHAP_DEATH, "rank %lld on %s %s",
                       field_whole(report, "rank"), host->share->host,
                       stopped ? "was stopped" : "froze");
}

void reports_take(struct job *job, struct host *host, const struct message *message) {
    const json_t *json = message->json;
    struct generation *generation = generation_live(job, field_whole(json, "generation"));
    if (message_is(message, "hello")) {
        take_hello(job, host, generation, json);
    } else if (message_is(message, "said")) {
        json_t *inner = json_object_get(json, "message");
        const struct message said = {.is = field_text(inner, "is"), .json = inner};
        if (!generation)
            take_from_retired(job, &said);
        else if (generation == job->current)
            take_from_current(job, &said);
    } else if (generation && message_is(message, "died")) {
        recovery_after(job, generation, generation->crashed ? MISHAP_CRASH : MISHAP_DEATH,
                       "rank %lld on %s %s", field_whole(json, "rank"), host->share->host,
                       generation->crashed ? "crashed" : "died");
    } else if (generation && message_is(message, "froze")) {
        take_frozen(job, host, generation, json);
    } else if (generation && message_is(message, "exited")) {
        generation->exited++;
    }
}
