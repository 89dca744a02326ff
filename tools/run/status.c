/* The answer to `tern status`. docs/protocol.md describes the fields. */
#include "tools/run/job.h"

#include <unistd.h>

static const char *state_of(const struct job *job) {
    if (job->phase != PHASE_LIVE)
        return job->phase <= PHASE_SAVING ? "stopping" : "ending";
    if (job->resize.stage != RESIZE_NONE && job->down_since <= 0)
        return "resizing";
    if (job->current && job->current->running)
        return "running";
    return job->has_run ? "recovering" : "starting";
}

static json_t *ranks_of(const struct generation *generation) {
    json_t *ranks = json_array();
    for (int rank = 0; generation && rank < generation->ranks; rank++) {
        const struct member *member = &generation->members[rank];
        if (!member->host)
            continue;
        json_t *row = json_pack("{si sb si sn}", "rank", rank, "active", generation->going,
                                "objects", 0, "busy");
        json_object_update(
            row, json_array_get(json_object_get(generation->vitals, "ranks"), (size_t)rank));
        json_object_update_new(
            row, json_pack("{sI ss}", "pid", member->pid, "host", member->host->share->host));
        json_array_append_new(ranks, row);
    }
    return ranks;
}

static json_t *hosts_of(const struct job *job) {
    static const char *const roles[] = {[ROLE_WORKER] = "worker",
                                        [ROLE_SPARE] = "spare",
                                        [ROLE_HEAD] = "head",
                                        [ROLE_LOST] = "lost",
                                        [ROLE_LEFT] = "left"};
    json_t *hosts = json_array();
    EACH_HOST (host, job)
        json_array_append_new(hosts, json_pack("{ss ss si sI}", "host", host->share->host, "role",
                                               roles[host->share->role], "ranks",
                                               host->share->ranks, "agent", host->agent));
    return hosts;
}

static json_t *last_checkpoint_of(const struct protection *protection) {
    const json_t *report = protection->report;
    if (!report)
        return json_null();
    return json_pack("{sI sI sf sf sf sf}", "number", field_whole(report, "number"), "bytes",
                     field_whole(report, "bytes"), "seconds", field_real(report, "seconds"),
                     "blocked", field_real(report, "blocked"), "interval",
                     field_real(report, "interval"), "age",
                     real_seconds() - protection->committed_at);
}

static const char *against(const struct protection *protection) {
    if (!protection->checkpoint)
        return "nothing";
    return protection->across_hosts ? "host" : "process";
}

static json_t *size_of(const struct job *job) {
    const json_t *vitals = job->current ? job->current->vitals : nullptr;
    const json_int_t size = policy_ranks(job->options.shares, job->options.hosts);
    return json_pack("{sb sI sI si si si sO? si so}", "supervised", true, "size", size, "active",
                     vitals ? field_whole(vitals, "active") : size, "least", job->least, "greatest",
                     job->greatest, "wish", job->wish == size ? 0 : job->wish, "efficiency",
                     json_object_get(vitals, "efficiency"), "resizes", job->resizes,
                     "last_resize_seconds",
                     job->resizes ? json_real(job->last_resize) : json_null());
}

json_t *status_of(const struct job *job) {
    const struct protection *protection = &job->protection;
    json_t *status =
        json_pack("{ss ss ss si sf si sI sI so}", "is", "status", "job", job->options.job, "state",
                  state_of(job), "pid", getpid(), "seconds", real_seconds() - job->began,
                  "generation", job->current ? job->current->number : job->launches, "step",
                  job->step, "checkpoints", protection->count, "ranks", ranks_of(job->current));
    json_t *safety = json_pack(
        "{sb ss so ss sb so si so so}", "protected", protection->checkpoint != nullptr, "against",
        against(protection), "last_checkpoint", last_checkpoint_of(protection), "directory",
        job->directory ? job->directory : "", "standby_ready", generation_is_ready(job->standby),
        "standby", ranks_of(job->standby), "recoveries", job->recoveries, "last_recovery_seconds",
        job->recoveries ? json_real(job->last_recovery) : json_null(), "hosts", hosts_of(job));
    json_object_update_new(status, size_of(job));
    json_object_update_new(status, safety);
    return status;
}
