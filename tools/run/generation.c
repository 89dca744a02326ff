/* A generation's life: launched, ready, going, running, retired, and cleared away. */
#include "tools/job/process.h"
#include "tools/run/job.h"
#include "tools/run/keeper.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* Ending a launcher takes processor time, which a recovery needs first. */
static constexpr double DISMISSAL_SECONDS = 0.1;

enum { LONGEST_LOG = 16 << 10 };

struct generation *generation_launch(struct job *job, const struct share *shares) {
    struct generation *generation = must(malloc(sizeof *generation));
    const struct run_options *options = &job->options;
    const int ranks = policy_ranks(shares, options->hosts);
    *generation = (struct generation){
        .next = job->generations,
        .number = ++job->launches,
        .ranks = ranks,
        .members = must(calloc((size_t)ranks, sizeof *generation->members)),
        .logs = {memfd_create("launcher-out", MFD_CLOEXEC), memfd_create("launcher", MFD_CLOEXEC)},
        .launched_at = job->loop.now};
    job->generations = generation;
    struct launch launch =
        launcher_plan(&job->launcher, shares, options->hosts, job->folder, generation->number);
    generation->keeper = keeper_start(&launch, generation->logs, job->folder_lock);
    words_free(&launch.command);
    words_free(&launch.settings);
    if (generation->keeper < 0)
        generations_reaped(job, generation->keeper, EXIT_FAILURE);
    return generation;
}

struct generation *generation_live(const struct job *job, json_int_t number) {
    if (job->current && job->current->number == number)
        return job->current;
    if (job->successor && job->successor->number == number)
        return job->successor;
    return job->standby && job->standby->number == number ? job->standby : nullptr;
}

bool generation_is_ready(const struct generation *generation) {
    return generation && generation->greeted == generation->ranks && generation->keeper;
}

static void close_news(const struct job *job, double now) {
    json_t *last = json_array_get(job->news, json_array_size(job->news) - 1);
    json_object_set_new(last, "seconds",
                        json_real(field_real(last, "seconds") + now - job->news_at));
}

void generation_add_news(struct job *job, json_t *event, double since) {
    close_news(job, since);
    json_array_append_new(job->news, event);
    job->news_at = since;
}

void generation_ask(struct job *job, const struct generation *generation, json_t *request) {
    struct host *first = &job->hosts[generation->members[0].host - job->hosts];
    channel_send(&first->channel, json_pack("{ss si so}", "is", "tell", "generation",
                                            generation->number, "message", request));
}

void generation_go(struct job *job, struct generation *generation) {
    const double now = real_seconds();
    close_news(job, now);
    job->news_at = now;
    hosts_send(job,
               json_pack("{ss si ss ss sb sb si sf sf sO}", "is", "go", "generation",
                         generation->number, "last", field_text(job->protection.checkpoint, "id"),
                         "origin", job->protection.origin ? job->protection.origin : "", "expect",
                         job->protection.count > 0, "first", !job->has_run, "failures",
                         job->recoveries + (job->down_since > 0), "seconds",
                         real_seconds() - job->began, "timeout", job->options.timeout, "news",
                         job->news));
    generation->going = job->has_gone = true;
}

void generation_retire(struct job *job, struct generation **slot) {
    struct generation *generation = *slot;
    if (!generation)
        return;
    *slot = nullptr;
    generation->retired = true;
    generation->retired_at = job->loop.now;
    hosts_send(job, json_pack("{ss si}", "is", "kill", "generation", generation->number));
}

char *generation_log(const struct generation *generation, int stream) {
    char *text = must(calloc(LONGEST_LOG + 1, 1));
    if (pread(generation->logs[stream], text, LONGEST_LOG, 0) < 0)
        *text = 0;
    return text;
}

void generations_reaped(struct job *job, pid_t child, int status) {
    for (struct generation *each = job->generations; each; each = each->next) {
        if (each->keeper == child) {
            each->keeper = 0;
            each->launcher_status = status;
            each->launcher_ended_at = job->loop.now;
        }
    }
}

static void clear(struct job *job, struct generation *generation) {
    hosts_send(job, json_pack("{ss si}", "is", "clear", "generation", generation->number));
    close(generation->logs[0]);
    close(generation->logs[1]);
    json_decref(generation->vitals);
    free(generation->members);
    free(generation);
}

void generations_advance(struct job *job) {
    for (struct generation **link = &job->generations; *link;) {
        struct generation *generation = *link;
        const bool due = generation->retired &&
                         (job->phase >= PHASE_CLOSING ||
                          loop_due(&job->loop, generation->retired_at + DISMISSAL_SECONDS));
        if (due && !generation->keeper) {
            *link = generation->next;
            clear(job, generation);
            continue;
        }
        if (due && !generation->dismissed) {
            kill(generation->keeper, SIGTERM);
            kill(generation->keeper, SIGCONT);
            generation->dismissed = true;
        }
        link = &generation->next;
    }
}
