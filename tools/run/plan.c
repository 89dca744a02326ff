/* Turns a request for a resize or a drain into the ranks that each host is to have. */
#include "tools/run/job.h"

#include <string.h>

static bool take_host(struct job *job, struct share *named, struct problem *problem) {
    struct run_options *options = &job->options;
    if (!options_admit(options, named, problem))
        return false;
    const size_t at = options_find_host(options, named->host);
    if (at == options->hosts) {
        if (at >= MOST_HOSTS)
            return problem_set(problem, "a job can have at most %d hosts", MOST_HOSTS);
        options->shares[options->hosts++] =
            (struct share){.host = formatted("%s", named->host), .role = ROLE_LEFT};
        job->hosts[at] = (struct host){.share = &options->shares[at],
                                       .state = HOST_GONE,
                                       .channel = {.in = -1, .out = -1, .ended = true}};
        job->resize.planned[at] = options->shares[at];
    }
    if (named->local && job->head_has_no_store)
        return problem_set(problem, "%s has no --store, since it had no ranks at the start",
                           named->host);
    job->resize.planned[at].listed = true;
    job->resize.planned[at].limit = named->limit;
    return named->local || job->launcher.rsh ||
           launcher_find_rsh(&job->launcher, options->rsh, problem);
}

static bool take_hosts(struct job *job, const char *list, struct problem *problem) {
    struct run_options *named = must(calloc(1, sizeof *named));
    char *copy = formatted("%s", list);
    memcpy(named->this_host, job->options.this_host, sizeof named->this_host);
    bool good = options_add_hosts(named, copy, ROLE_WORKER, problem);
    for (size_t i = 0; i < job->options.hosts; i++)
        job->resize.planned[i].listed = false;
    for (size_t i = 0; good && i < named->hosts; i++)
        good = take_host(job, &named->shares[i], problem);
    free(copy);
    free(named);
    return good;
}

static bool plan_resize(struct job *job, const json_t *request, struct problem *problem) {
    const json_int_t ranks = field_whole(request, "ranks");
    if (ranks < job->least || ranks > job->greatest)
        return problem_set(problem,
                           "the size must be a whole number from %d to %d, the job's limits",
                           job->least, job->greatest);
    if (json_object_get(request, "hosts") &&
        !take_hosts(job, field_text(request, "hosts"), problem))
        return false;
    const int left = policy_resize(job->resize.planned, job->options.hosts, (int)ranks);
    return !left ||
           problem_set(problem,
                       "the hosts have room for %lld ranks, not %lld; give more with --hosts",
                       ranks - left, ranks);
}

static bool plan_drain(struct job *job, const json_t *request, struct problem *problem) {
    const char *name = field_text(request, "host");
    const size_t at = is_plain_name(name, LONGEST_HOST_NAME)
                          ? options_find_host(&job->options, name)
                          : job->options.hosts;
    if (at == job->options.hosts)
        return problem_set(problem, "job %s has no host %.80s", job->options.job, name);
    if (job->options.shares[at].local)
        return problem_set(problem,
                           "tern run itself is on %s, so the job can't outlive it; move the ranks "
                           "with tern resize --hosts, or save the job with tern stop",
                           name);
    if (field_flag(request, "release") && job->options.allocation.number &&
        !strcasecmp(name, job->options.allocation.batch_host))
        return problem_set(problem, "%s is the batch host, which Slurm doesn't take back", name);
    return !policy_drain(job->resize.planned, job->options.hosts, at, job->least) ||
           problem_set(problem,
                       "the other hosts have no room for the job, which needs %d rank%s; add some "
                       "with tern resize --hosts",
                       job->least, job->least == 1 ? "" : "s");
}

static bool keeps_an_active_host(const struct job *job) {
    const struct generation *current = job->current;
    const json_t *ranks = json_object_get(current->vitals, "ranks");
    for (int rank = 0; rank < current->ranks; rank++)
        if (job->resize.planned[current->members[rank].host - job->hosts].ranks &&
            field_flag(json_array_get(ranks, (size_t)rank), "active"))
            return true;
    return false;
}

/* The state passes from one generation to the next only on a host that has ranks of both. */
static void go_halfway(struct job *job) {
    for (size_t i = 0; i < job->options.hosts; i++)
        if (job->options.shares[i].ranks)
            job->resize.planned[i] = job->options.shares[i];
}

bool plan_make(struct job *job, const json_t *request, struct problem *problem) {
    struct resize *resize = &job->resize;
    memcpy(resize->planned, job->options.shares, job->options.hosts * sizeof *resize->planned);
    if (!(strcmp(field_text(request, "is"), "drain") ? plan_resize : plan_drain)(job, request,
                                                                                 problem))
        return false;
    for (struct share *share = resize->planned; share < resize->planned + job->options.hosts;
         share++)
        if (field_flag(request, "release") && share->role == ROLE_SPARE && share->listed &&
            !share->local)
            *share = (struct share){.host = share->host, .role = ROLE_LEFT};
    resize->partial = !keeps_an_active_host(job);
    if (resize->partial)
        go_halfway(job);
    return true;
}
