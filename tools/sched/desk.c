/* The queue's own socket, for `tern sched submit`, `status`, `cancel` and `close`. */
#include "tools/sched/queue.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static json_t *submit(struct queue *queue, const json_t *request) {
    const json_t *list = json_object_get(request, "words");
    const char *directory = field_text(request, "directory");
    struct words words = {};
    words_add(&words, "submit");
    for (size_t i = 0; json_is_string(json_array_get(list, i)); i++)
        words_add(&words, "%s", json_string_value(json_array_get(list, i)));
    struct problem problem;
    const struct task *task = nullptr;
    if (*directory != '/' || words.count != json_array_size(list) + 1)
        problem_set(&problem, "submit takes a list of `words` and an absolute `directory`");
    else if (queue->closed)
        problem_set(&problem, "queue %s takes no more jobs", queue->name);
    else
        task = task_submit(queue, &words, directory, &problem);
    words_free(&words);
    return task ? server_done("%s", task->spec.name) : server_refusal("%s", problem.text);
}

static json_t *cancel(struct queue *queue, const char *name) {
    struct task *task = task_named(queue, name);
    if (!task)
        return server_refusal("the queue has no job %.80s", name);
    if (task->state > TASK_RUNNING)
        return server_refusal("job %s has already ended", name);
    task_end(queue, task, TASK_CANCELLED, SIGTERM, "is cancelled");
    return server_done("job %s is cancelled", name);
}

static json_t *watts_of(milliwatts power) {
    return power ? json_real((double)power / MILLIWATTS_A_WATT) : nullptr;
}

static json_t *status_of_task(const struct queue *queue, const struct task *task) {
    static const char *const states[] = {
        [TASK_EXPECTED] = "expected", [TASK_WAITING] = "waiting", [TASK_RUNNING] = "running",
        [TASK_DONE] = "done",         [TASK_FAILED] = "failed",   [TASK_CANCELLED] = "cancelled"};
    static const char *const kinds[] = {
        [RIGID] = "rigid", [MOLDABLE] = "moldable", [MALLEABLE] = "malleable"};
    const bool running = task->state == TASK_RUNNING;
    const bool exited = !running && !isnan(task->started);
    /* json_real gives nullptr for NAN. */
    return json_pack(
        "{ss ss ss si si si si so? so? sf so? so? so?}", "job", task->spec.name, "state",
        states[task->state], "kind", kinds[task->demand.kind], "size",
        running ? machine_ranks(&queue->machine, task->placed) : 0, "least", task->demand.least,
        "greatest", task->demand.greatest, "resizes", task->resizes, "efficiency",
        task->measured ? json_real(task->demand.efficiency) : nullptr, "cap",
        watts_of(task->draw.cap), "arrived", task->arrived, "started", json_real(task->started),
        "ended", json_real(task->ended), "status", exited ? json_integer(task->status) : nullptr);
}

static json_t *status(const struct queue *queue) {
    json_t *jobs = json_array();
    for (size_t i = 0; i < queue->task_count; i++)
        json_array_append_new(jobs, status_of_task(queue, queue->tasks[i]));
    return json_pack("{ss ss si sf si so? so}", "is", "status", "queue", queue->name, "pid",
                     getpid(), "seconds", queue->loop.now, "cores", machine_cores(&queue->machine),
                     "budget", watts_of(queue->budget), "jobs", jobs);
}

static json_t *answer(struct queue *queue, const json_t *request) {
    const char *kind = field_text(request, "is");
    if (!strcmp(kind, "submit"))
        return submit(queue, request);
    if (!strcmp(kind, "cancel"))
        return cancel(queue, field_text(request, "job"));
    if (!strcmp(kind, "status"))
        return status(queue);
    if (strcmp(kind, "close") != 0)
        return server_refusal("a queue takes submit, cancel, status and close, not '%.80s'", kind);
    queue->closed = true;
    return server_done("queue %s ends after its last job", queue->name);
}

void desk_serve(struct queue *queue) {
    for (json_t *request; (request = server_next(&queue->server, &queue->loop));) {
        server_answer(&queue->server, field_whole(request, "ticket"), answer(queue, request));
        json_decref(request);
    }
}
