/* Requests that change the running job take turns. The program carries out masks and power caps,
 * and resizing.c the rest. */
#include "tools/run/job.h"

#include <string.h>

static bool is_for_program(const json_t *request) {
    const char *is = field_text(request, "is");
    return !strcmp(is, "mask") || !strcmp(is, "power");
}

void changes_add(struct job *job, json_t *request) {
    if (json_array_size(job->changes) < SERVER_MOST_CLIENTS)
        json_array_append(job->changes, request);
    else
        server_answer(&job->server, field_whole(request, "ticket"),
                      server_refusal(SERVER_TOO_MANY));
    json_decref(request);
}

/* A request without a ticket is the job's own, and has no client to hear of a refusal. */
void changes_finish(struct job *job, json_t *answer) {
    const json_t *request = json_array_get(job->changes, 0);
    if (!field_whole(request, "ticket") && *field_text(answer, "why"))
        job_say(job, "cannot %s: %s",
                is_for_program(request) ? "keep the job's mask or power cap"
                                        : "resize as the program asks",
                field_text(answer, "why"));
    server_answer(&job->server, field_whole(request, "ticket"), answer);
    job->resize.tries = is_for_program(request) ? job->resize.tries : 0;
    json_array_remove(job->changes, 0);
    job->relayed_to = 0;
    loop_hurry(&job->loop);
}

void changes_take_answer(struct job *job, json_t *answer) {
    json_t *request = json_array_get(job->changes, 0);
    if (!is_for_program(request)) {
        job->relayed_to = 0;
        resizing_call_off(job);
    } else if (!strcmp(field_text(answer, "is"), "done")) {
        json_t *kept = json_copy(request);
        json_object_del(kept, "ticket");
        json_object_set_new(job->standing, field_text(request, "is"), kept);
    }
    changes_finish(job, answer);
}

void changes_take_wish(struct job *job, json_int_t ranks) {
    job->wish = (int)(ranks < job->least      ? job->least
                      : ranks > job->greatest ? job->greatest
                                              : ranks);
    if (!job->options.scheduled)
        changes_add(job, json_pack("{ss si}", "is", "resize", "ranks", job->wish));
}

/* A mask is for one set of processes, so it goes when their number has changed. */
void changes_renew(struct job *job) {
    if (strlen(field_text(json_object_get(job->standing, "mask"), "mask")) !=
        (size_t)job->current->ranks)
        json_object_del(job->standing, "mask");
    if (job->resize.stage < RESIZE_STARTING)
        resizing_call_off(job);
    job->relayed_to = 0;
    for (size_t i = json_array_size(job->changes); i--;)
        if (!field_whole(json_array_get(job->changes, i), "ticket") &&
            is_for_program(json_array_get(job->changes, i)))
            json_array_remove(job->changes, i);
    const char *kind;
    json_t *request;
    json_object_foreach(job->standing, kind, request)
        json_array_insert(job->changes, job->resize.stage != RESIZE_NONE, request);
}

void changes_advance(struct job *job) {
    json_t *request = json_array_get(job->changes, 0);
    const struct generation *current = job->current;
    if (!request || job->phase != PHASE_LIVE)
        return;
    if (!is_for_program(request)) {
        resizing_advance(job, request);
    } else if (current && current->running && !job->relayed_to) {
        json_t *passed = json_copy(request);
        json_object_update_new(passed,
                               json_pack("{sI si}", "ticket", ++job->ticket, "least", job->least));
        generation_ask(job, current, passed);
        job->relayed_to = current->number;
    }
}
