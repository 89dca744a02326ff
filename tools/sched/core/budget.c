#include "tools/sched/core/budget.h"

void budget_share(struct draw *const *jobs, size_t count, milliwatts budget, int cores) {
    milliwatts rest = budget;
    int64_t running = 0, starting = 0;
    for (size_t i = 0; i < count; i++) {
        if (jobs[i]->stuck)
            rest -= jobs[i]->cap;
        else
            *(jobs[i]->cap ? &running : &starting) += jobs[i]->cores;
    }
    const bool enough = rest * cores >= budget * (running + starting);
    const int64_t sharing = running + (enough ? starting : 0);
    for (size_t i = 0; i < count; i++) {
        struct draw *job = jobs[i];
        const bool shares = !job->stuck && job->cores && (job->cap || enough);
        job->target = shares && sharing > 0 ? rest * job->cores / sharing : job->cap;
    }
}

bool budget_grant(struct draw *job, milliwatts *spare) {
    if (job->target <= job->cap || job->target - job->cap > *spare)
        return false;
    *spare -= job->target - job->cap;
    job->cap = job->target;
    return true;
}
