/* Carries a plan out. The next generation, the successor, is launched while the program runs. The
 * program then writes a checkpoint of which every part is on a host that stays, and doesn't go on.
 * Until that is committed the job has its old hosts and its old standby, and recovers as ever. */
#include "tools/run/job.h"

#include <math.h>
#include <string.h>

enum { MOST_TRIES = 8 };

/* For old launchers and agents to end. */
static constexpr double CLEARING_SECONDS = 30;

static struct share *planned_for(struct job *job, const struct host *host) {
    return &job->resize.planned[host - job->hosts];
}

static bool is_in_job(const struct share *share) {
    return share->role < ROLE_LOST;
}

static bool is_drain(const json_t *request) {
    return !strcmp(field_text(request, "is"), "drain");
}

static void dismiss_outsiders(struct job *job) {
    EACH_HOST (host, job)
        if (!is_in_job(host->share) && host->state != HOST_GONE && !host->leaving)
            hosts_dismiss(host);
}

void resizing_call_off(struct job *job) {
    if (job->resize.stage == RESIZE_NONE)
        return;
    generation_retire(job, &job->successor);
    job->resize.stage = RESIZE_NONE;
    job->resize.checkpoint = 0;
    dismiss_outsiders(job);
    loop_hurry(&job->loop);
}

static void refuse(struct job *job, json_t *refusal) {
    resizing_call_off(job);
    changes_finish(job, refusal);
}

void resizing_lose_successor(struct job *job, const char *cause) {
    char *log = generation_log(job->successor, 1);
    generation_retire(job, &job->successor);
    if (job->resize.stage == RESIZE_LAUNCHING && job->resize.tries >= MOST_TRIES / 2)
        refuse(job, server_refusal("the new ranks could not be launched: %s%s%.800s", cause,
                                   *trim(log) ? "\n" : "", trim(log)));
    free(log);
}

static void begin(struct job *job, const json_t *request) {
    struct resize *resize = &job->resize;
    struct problem problem;
    EACH_HOST (host, job)
        if (host->leaving && host->state != HOST_GONE)
            return;
    if (++resize->tries > MOST_TRIES) {
        refuse(job, server_refusal("failures broke off %d tries", MOST_TRIES));
        return;
    }
    if (!plan_make(job, request, &problem)) {
        refuse(job, server_refusal("%s", problem.text));
        return;
    }
    resize->stage = RESIZE_SURVEYING;
    resize->generation = job->current->number;
    EACH_HOST (host, job) {
        if (is_in_job(planned_for(job, host)) && host->state == HOST_GONE) {
            host->share->role = ROLE_LEFT;
            hosts_join(job, host);
        }
        host->surveyed = host->asked = false;
    }
    loop_hurry(&job->loop);
}

/* The most state that the plan can hold, and the host that limits it. */
static double room_of(struct job *job, const struct host **tightest) {
    const struct run_options *options = &job->options;
    const int before = policy_ranks(options->shares, options->hosts),
              after = policy_ranks(job->resize.planned, options->hosts);
    double least = INFINITY;
    *tightest = job->hosts;
    EACH_HOST (host, job) {
        const int ranks = planned_for(job, host)->ranks;
        const double most =
            ranks ? policy_most_bytes(host->room, host->share->ranks, before, ranks, after)
                  : INFINITY;
        *tightest = most < least ? host : *tightest;
        least = fmin(least, most);
    }
    return least;
}

/* Returns whether a host that had ranks now has none. */
static bool adopt_plan(struct job *job) {
    bool vacates = false;
    EACH_HOST (host, job) {
        const struct share *planned = planned_for(job, host);
        if (host->state == HOST_GONE && is_in_job(planned)) {
            job->resize.partial = true;
            generation_retire(job, &job->successor);
            continue;
        }
        host->vacated = host->share->ranks && !planned->ranks;
        vacates |= host->vacated;
        *host->share = *planned;
    }
    return vacates;
}

static void begin_clearing(struct job *job) {
    job->resize.stage = RESIZE_CLEARING;
    job->resize.deadline = job->loop.now + CLEARING_SECONDS;
    loop_hurry(&job->loop);
}

static void survey(struct job *job) {
    const struct generation *current = job->current;
    /* New processes end a mask, which the drain of a mere spare has no reason to. */
    bool moves = field_whole(current->vitals, "active") < current->ranks &&
                 (job->resize.partial || !is_drain(json_array_get(job->changes, 0)));
    bool waiting = false;
    EACH_HOST (host, job) {
        const struct share *planned = planned_for(job, host);
        if (is_in_job(planned) && host->state == HOST_GONE) {
            refuse(job, server_refusal("cannot use host %s: %s", planned->host,
                                       *host->why_gone ? host->why_gone : "it is lost"));
            return;
        }
        if (is_in_job(planned) && !host->surveyed) {
            if (!host->asked) /* again, if its agent has been replaced */
                channel_send(&host->channel, json_pack("{ss}", "is", "survey"));
            host->asked = waiting = true;
        }
        moves |= planned->ranks != host->share->ranks;
    }
    const struct host *tightest;
    if (waiting)
        return;
    if (!moves) {
        (void)adopt_plan(job);
        begin_clearing(job);
    } else if (room_of(job, &tightest) < 0) {
        refuse(job, server_refusal("%s has too little free memory for %d ranks",
                                   tightest->share->host, planned_for(job, tightest)->ranks));
    } else {
        job->successor = generation_launch(job, job->resize.planned);
        job->resize.stage = RESIZE_LAUNCHING;
    }
}

static void ask_for_handover(struct job *job) {
    const struct generation *current = job->current;
    char *staying = must(calloc((size_t)current->ranks + 1, 1));
    for (int rank = 0; rank < current->ranks; rank++)
        staying[rank] = planned_for(job, current->members[rank].host)->ranks ? '1' : '0';
    const struct host *tightest;
    const double room = fmin(room_of(job, &tightest), 1e300);
    generation_ask(job, current,
                   json_pack("{ss sI ss sf ss}", "is", "handover", "ticket", ++job->ticket,
                             "staying", staying, "room", room, "tightest", tightest->share->host));
    free(staying);
    job->relayed_to = current->number;
    job->resize.stage = RESIZE_HANDING;
}

void resizing_take_handover(struct job *job, double seconds) {
    struct resize *resize = &job->resize;
    job->relayed_to = 0;
    if (resize->stage != RESIZE_HANDING) { /* it was called off too late */
        recovery_promote(job, &job->standby);
        return;
    }
    const int from = job->current->ranks;
    if (adopt_plan(job)) {
        job->protection.across_hosts = false;
        resize->checkpoint = ++job->requests;
    }
    job->server.ranks = policy_ranks(job->options.shares, job->options.hosts);
    const json_t *request = json_array_get(job->changes, 0);
    resize->stage = RESIZE_STARTING;
    resize->stopped_at = real_seconds() - seconds;
    generation_add_news(job,
                        json_pack("{ss ss si si}", "event", "resize", "reason",
                                  is_drain(request)                ? "a host was drained"
                                  : field_whole(request, "ticket") ? "it was asked for"
                                                                   : "the program asked",
                                  "from", from, "to", job->server.ranks),
                        resize->stopped_at);
    json_object_del(job->standing, "mask");
    recovery_promote(job, &job->successor);
    generation_retire(job, &job->standby);
}

void resizing_take_running(struct job *job) {
    if (job->resize.stage != RESIZE_STARTING)
        return;
    job->resizes++;
    job->last_resize = real_seconds() - job->resize.stopped_at;
    begin_clearing(job);
}

/* Agents go last, because a launcher would make files in their folders again. */
static bool is_clear(struct job *job) {
    const bool late = loop_due(&job->loop, job->resize.deadline);
    if (job->resize.checkpoint > job->served || !job->current || !job->current->vitals)
        return false;
    for (const struct generation *each = job->generations; each; each = each->next)
        if (each->retired && !late)
            return false;
    dismiss_outsiders(job);
    bool gone = true;
    EACH_HOST (host, job) {
        if (host->vacated && !host->share->ranks)
            channel_send(&host->channel, json_pack("{ss}", "is", "empty"));
        host->vacated = false;
        gone &= is_in_job(host->share) || host->state == HOST_GONE;
    }
    return gone;
}

static void finish(struct job *job, const json_t *request) {
    const int ranks = policy_ranks(job->options.shares, job->options.hosts);
    const char *drained = is_drain(request) ? field_text(request, "host") : nullptr;
    job->resize.stage = RESIZE_NONE;
    if (job->resize.partial)
        loop_hurry(&job->loop);
    else if (drained)
        changes_finish(job, server_done("%s can be switched off; the job has %d rank%s", drained,
                                        ranks, ranks == 1 ? "" : "s"));
    else
        changes_finish(job, server_done("the job has %d rank%s", ranks, ranks == 1 ? "" : "s"));
}

static void release_and_finish(struct job *job, const json_t *request) {
    json_t *refusal = nullptr;
    if (!slurm_release(job, request, &refusal))
        return;
    if (refusal)
        refuse(job, refusal);
    else
        finish(job, request);
}

void resizing_advance(struct job *job, const json_t *request) {
    const struct resize *resize = &job->resize;
    const struct generation *current = job->current;
    const bool before_switch = resize->stage != RESIZE_NONE && resize->stage < RESIZE_STARTING;
    if (before_switch && (!current || current->number != resize->generation ||
                          (resize->stage == RESIZE_LAUNCHING && !job->successor)))
        resizing_call_off(job);
    else if (resize->stage == RESIZE_NONE && current && current->vitals && !job->relayed_to)
        begin(job, request);
    else if (resize->stage == RESIZE_SURVEYING)
        survey(job);
    else if (resize->stage == RESIZE_LAUNCHING && generation_is_ready(job->successor))
        ask_for_handover(job);
    else if (resize->stage == RESIZE_CLEARING && is_clear(job))
        release_and_finish(job, request);
}
