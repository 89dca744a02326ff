/* Keeps one generation running and the next one ready. */
#include "tools/job/process.h"
#include "tools/run/job.h"

#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

/* How long the first generation waits for the standby's launch, which would slow it down. */
static constexpr double HOLD_SECONDS = 1;

/* A launcher's end can overtake what its ranks said before they exited. */
static constexpr double LAST_WORDS_SECONDS = 0.5;

/* A standby that has lasted this long doesn't count as one of a row of failures. */
static constexpr double STEADY_SECONDS = 10;

static void show_log(struct job *job, const struct generation *generation, int stream, int to) {
    char *log = generation_log(generation, stream);
    if (*log)
        outlet_put(&job->outlets[to], FROM_SUPERVISOR, log, strlen(log));
    free(log);
}

static void replace_standby(struct job *job, const char *cause) {
    if (job->loop.now > job->standby->launched_at + STEADY_SECONDS)
        job->standby_failures = 0;
    const double delay = policy_standby_delay(job->standby_failures++);
    generation_retire(job, &job->standby);
    job->standby_due = job->loop.now + delay;
    if (job->has_gone) /* until then the first generation may be about to fail likewise */
        job_say(job, "the standby is lost (%s); launching another in %g s", cause, delay);
}

static void give_up(struct job *job, enum mishap mishap, const char *cause) {
    static const char *const what[MISHAPS] = {
        [MISHAP_CRASH] = "crashes with no new checkpoint between them",
        [MISHAP_DEATH] = "failures with no new checkpoint between them",
        [MISHAP_LAUNCH] = "failed launches"};
    if (mishap == MISHAP_LAUNCH) {
        show_log(job, job->current, 0, 1);
        show_log(job, job->current, 1, 1);
    }
    job_say(job, "%s; giving up after %d %s", cause, job->tries.of[mishap], what[mishap]);
    job_end(job, EXIT_FAILURE);
}

/* As in `tern run ... | head`, where each generation would die of SIGPIPE. */
static bool is_output_unread(void) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    return poll(&output, 1, 0) > 0 && (output.revents & POLLERR);
}

void recovery_promote(struct job *job, struct generation **next) {
    generation_retire(job, &job->current);
    job->current = *next;
    *next = nullptr;
    if (generation_is_ready(job->current)) {
        generation_go(job, job->current);
        job->standby_failures = 0;
    }
    loop_hurry(&job->loop);
}

static void replace_current(struct job *job, enum mishap mishap, const char *cause) {
    if (is_output_unread()) {
        job_end(job, EXIT_SIGNALLED + SIGPIPE);
        return;
    }
    if (!policy_retry(&job->tries, mishap)) {
        give_up(job, mishap, cause);
        return;
    }
    if (job->has_gone && job->down_since <= 0)
        job->down_since = real_seconds();
    if (job->has_gone)
        generation_add_news(job,
                            json_pack("{ss so}", "event", "failure", "reason", json_lossy(cause)),
                            real_seconds());
    recovery_promote(job, &job->standby);
    if (mishap != MISHAP_LAUNCH || job->has_gone)
        job_say(job, "%s; %s", cause,
                job->protection.checkpoint ? "going back to the last checkpoint"
                                           : "starting again from the beginning");
}

void recovery_after(struct job *job, struct generation *generation, enum mishap mishap,
                    const char *format, ...) {
    va_list list;
    va_start(list, format);
    char *cause = formatted_list(format, list);
    va_end(list);
    if (generation && generation == job->standby) {
        replace_standby(job, cause);
    } else if (generation && generation == job->successor) {
        resizing_lose_successor(job, cause);
    } else {
        /* With no checkpoint to save, a stop is called off, and the job is live again. */
        if (job->phase == PHASE_LAST_CHECKPOINT)
            stopping_save(job);
        if (generation && job->phase == PHASE_LIVE)
            replace_current(job, mishap, cause);
        else if (job->phase <= PHASE_SAVING)
            job_say(job, "%s", cause);
    }
    free(cause);
}

static char *replace_host(struct job *job, struct host *host, const char *how) {
    struct run_options *options = &job->options;
    const char *name = host->share->host;
    if (host->share->local)
        return formatted("the agent on %s was lost, and is replaced", name);
    if (!host->share->ranks) {
        host->share->role = ROLE_LOST;
        host->share->listed = false;
        return formatted("the spare %s is lost (%s)", name, how);
    }
    job->protection.across_hosts = false;
    const struct share *spare =
        policy_replace(options->shares, options->hosts, (size_t)(host - job->hosts));
    const int left = policy_ranks(options->shares, options->hosts);
    if (spare)
        return formatted("host %s is lost (%s), and the spare %s takes its place", name, how,
                         spare->host);
    return formatted("host %s is lost (%s), which leaves %d rank%s", name, how, left,
                     left == 1 ? "" : "s");
}

void recovery_after_host(struct job *job, struct host *host, const char *how) {
    const bool had_ranks = host->share->ranks;
    char *cause = replace_host(job, host, how);
    generation_retire(job, &job->successor);
    job->stop.disturbed |= had_ranks;
    if (!had_ranks) {
        job_say(job, "%s", cause);
    } else if (job->phase == PHASE_FINISHING) {
        job_end(job, job->status);
    } else if (!policy_ranks(job->options.shares, job->options.hosts)) {
        job_say(job, "%s; the job can go on only from a checkpoint on disk", cause);
        job_end(job, EXIT_FAILURE);
    } else {
        generation_retire(job, &job->standby);
        recovery_after(job, job->current, MISHAP_DEATH, "%s", cause);
    }
    free(cause);
}

/* The line of Tern's own in a launcher's log, or nullptr. */
static const char *complaint_in(char *log) {
    static const char PREFIX[] = "tern: ";
    for (char *line; (line = strsep(&log, "\n"));)
        if (starts_with(line, PREFIX))
            return line + strlen(PREFIX);
    return nullptr;
}

/* Ranks that end by their own choice before any hello were given a bad flag, or --tern-help. */
static void judge_launch(struct job *job, struct generation *generation) {
    char *log = generation_log(generation, 1);
    const char *complaint = complaint_in(log);
    const int status = generation->launcher_status;
    const bool first = generation == job->current && !job->has_gone && !generation->greeted;
    if (first && complaint) {
        job_say(job, "%s", complaint);
        job_end(job, EXIT_FAILURE);
    } else if (first && !status) {
        show_log(job, generation, 0, 0);
        job_end(job, EXIT_SUCCESS);
    } else {
        recovery_after(job, generation, generation->greeted ? MISHAP_DEATH : MISHAP_LAUNCH,
                       "%s ended with status %d%s%s", base_name(job->launcher.path), status,
                       complaint ? ": " : "", complaint ? complaint : "");
    }
    free(log);
}

static void check_launcher(struct job *job, struct generation *generation) {
    if (!generation)
        return;
    const double patience = policy_launch_patience(job->options.timeout);
    if (generation->keeper) {
        if (!generation_is_ready(generation) &&
            loop_due(&job->loop, generation->launched_at + patience))
            recovery_after(job, generation, MISHAP_LAUNCH, "the ranks didn't start within %g s",
                           patience);
    } else if (!generation->going ||
               loop_due(&job->loop, generation->launcher_ended_at + LAST_WORDS_SECONDS)) {
        if (job->phase == PHASE_FINISHING)
            job_end(job, job->status);
        else
            judge_launch(job, generation);
    }
}

static bool is_held(struct job *job) {
    return !job->has_gone && job->standby && !generation_is_ready(job->standby) &&
           !loop_due(&job->loop, job->current->ready_at + HOLD_SECONDS);
}

/* A recovery may have swallowed a request, so each generation is asked anew. */
static void ask_for_checkpoint(struct job *job, struct generation *current) {
    const bool wanted = clients_await_checkpoint(job);
    if (!current->running || current->asked == job->requests ||
        !(wanted || job->resize.checkpoint > job->served || job->phase == PHASE_LAST_CHECKPOINT))
        return;
    current->asked = job->requests;
    generation_ask(
        job, current,
        json_pack("{ss sI sb}", "is", "checkpoint", "request", job->requests, "disk", wanted));
}

void recovery_advance(struct job *job) {
    check_launcher(job, job->standby);
    check_launcher(job, job->successor);
    check_launcher(job, job->current);
    if (job->current && job->phase <= PHASE_LAST_CHECKPOINT)
        ask_for_checkpoint(job, job->current);
    if (job->phase != PHASE_LIVE || hosts_are_starting(job))
        return;
    const bool first = !job->launches;
    if (!job->current)
        job->current = generation_launch(job, job->options.shares);
    if (!job->standby && !job->options.no_standby && job->resize.stage == RESIZE_NONE &&
        (first || (job->current->running && loop_due(&job->loop, job->standby_due))))
        job->standby = generation_launch(job, job->options.shares);
    if (!job->current->going && generation_is_ready(job->current) && !is_held(job))
        generation_go(job, job->current);
}
