/* SIGTERM and `tern stop`: a last checkpoint in memory, which the agents then write to disk. */
#include "tools/job/process.h"
#include "tools/run/job.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static void begin_step(struct job *job, enum save_step step) {
    static const char *const names[] = {[SAVE_OWN] = "own",
                                        [SAVE_COMMIT] = "commit",
                                        [SAVE_BUDDIES] = "buddies",
                                        [SAVE_RECOMMIT] = "commit",
                                        [SAVE_ABANDON] = "abandon"};
    struct stop *stop = &job->stop;
    stop->step = step;
    stop->disturbed = false;
    json_t *order = nullptr;
    if (step == SAVE_HALT) {
        order = json_pack("{ss}", "is", "halt");
    } else {
        json_t *checkpoint = json_copy(job->protection.checkpoint);
        json_object_set_new(checkpoint, "directory", json_string(stop->directory));
        order =
            json_pack("{ss ss so}", "is", "save", "step", names[step], "checkpoint", checkpoint);
    }
    const bool everywhere = step == SAVE_HALT || step == SAVE_OWN || step == SAVE_BUDDIES;
    EACH_HOST (host, job) {
        if (host->state != HOST_UP || !host->share->ranks)
            continue;
        host->busy = true;
        channel_send(&host->channel, json_incref(order));
        if (!everywhere)
            break;
    }
    json_decref(order);
}

void stopping_begin(struct job *job, const char *directory, bool final) {
    free(job->stop.directory);
    job->stop = (struct stop){.directory = formatted("%s", directory),
                              .final = final,
                              .request = ++job->requests,
                              .progressed_at = job->loop.now};
    job_enter(job, PHASE_LAST_CHECKPOINT);
    if (!job->current || !job->current->running)
        stopping_save(job);
}

/* The halt's answers come after the ranks' last words, which may name a newer checkpoint. */
void stopping_save(struct job *job) {
    if (!job->protection.checkpoint && !job->stop.final && job->current) {
        clients_answer_stops(job, false, "no checkpoint could be taken, so the job goes on");
        job_enter(job, PHASE_LIVE);
        return;
    }
    generation_retire(job, &job->current);
    job_enter(job, PHASE_SAVING);
    begin_step(job, SAVE_HALT);
}

void stopping_step_done(struct job *job, struct host *host, int error) {
    struct stop *stop = &job->stop;
    host->busy = false;
    if (stop->step == SAVE_COMMIT || stop->step == SAVE_RECOMMIT)
        stop->error = error;
    else if (!stop->staging_error)
        stop->staging_error = error;
}

static void succeed(struct job *job) {
    char *text = formatted("job %s is saved; to resume it, add --tern-restart=%s to the program's "
                           "arguments",
                           job->options.job, job->stop.directory);
    job_say(job, "%s", text);
    clients_answer_stops(job, true, text);
    free(text);
    job_end(job, EXIT_SIGNALLED + SIGTERM);
}

static void fail(struct job *job, const char *why) {
    char *text = formatted("cannot save job %s in %s: %s%s", job->options.job, job->stop.directory,
                           why, job->stop.final ? "" : "; it goes on");
    job_say(job, "%s", text);
    clients_answer_stops(job, false, text);
    free(text);
    if (job->stop.final) {
        job_end(job, EXIT_FAILURE);
    } else {
        job->down_since = real_seconds();
        job_enter(job, PHASE_LIVE);
    }
}

static const char *reason_of(const struct stop *stop) {
    if (stop->staging_error)
        return strerror(stop->staging_error);
    return stop->error == ENOENT ? "a part of the checkpoint is lost, or the hosts don't share it"
                                 : strerror(stop->error);
}

static void advance_save(struct job *job) {
    const struct stop *stop = &job->stop;
    EACH_HOST (host, job)
        if (host->busy || host->state == HOST_STARTING)
            return;
    if (!job->protection.checkpoint)
        fail(job, "no checkpoint has been completed");
    else if (stop->step == SAVE_ABANDON)
        fail(job, reason_of(stop));
    else if (stop->disturbed || stop->step == SAVE_HALT)
        begin_step(job, SAVE_OWN);
    else if (stop->step == SAVE_OWN || stop->step == SAVE_BUDDIES)
        begin_step(job, stop->step + 1);
    else if (!stop->error)
        succeed(job);
    else
        begin_step(job, stop->step == SAVE_COMMIT && stop->error == ENOENT ? SAVE_BUDDIES
                                                                           : SAVE_ABANDON);
}

/* Beats prove nothing here: they go on through a handler that outlasts the time allowed for the
 * stop. With nothing to fall back to, there is only waiting. */
static void await_last_checkpoint(struct job *job) {
    struct stop *stop = &job->stop;
    json_int_t mark = job->step;
    EACH_HOST (host, job)
        mark += host->stored;
    if (mark != stop->mark)
        stop->progressed_at = job->loop.now;
    stop->mark = mark;
    const double patience =
        job->options.timeout + 3 * field_real(job->protection.report, "seconds");
    if (job->protection.checkpoint && loop_due(&job->loop, stop->progressed_at + patience)) {
        job_say(job, "no new checkpoint came within %.3g s; saving the last one", patience);
        stopping_save(job);
    }
}

void stopping_advance(struct job *job) {
    if (job->phase == PHASE_LAST_CHECKPOINT)
        await_last_checkpoint(job);
    if (job->phase == PHASE_SAVING)
        advance_save(job);
}
