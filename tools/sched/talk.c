/* Requests to running jobs, as in docs/protocol.md. Nothing here waits for an answer. */
#include "tools/control/request.h"
#include "tools/run/slurm.h"
#include "tools/sched/queue.h"

#include <math.h>
#include <string.h>

static constexpr double POLL_SECONDS = 0.5;
static constexpr double EAGER_POLL_SECONDS = 0.05;

/* After this long without a sign of life, plans do without the job's cores. */
static constexpr double PATIENCE_SECONDS = 10;
static constexpr double LONGEST_RESPITE = 60;

bool talk_is_free(const struct task *task) {
    return task->talk.ready && task->talk.question == ASK_NOTHING && task->verdict == TASK_RUNNING;
}

bool talk_is_stalled(struct queue *queue, const struct task *task) {
    return task->verdict != TASK_RUNNING ||
           loop_due(&queue->loop, task->talk.heard + PATIENCE_SECONDS);
}

/* A request that can't be sent shows as one that got no answer. */
static void ask(struct queue *queue, struct task *task, enum question question, json_t *request) {
    struct problem problem;
    task->talk.question = question;
    if (!request_send(&task->talk.channel, task->spec.name, request, &problem)) {
        task->talk.channel.ended = true;
        loop_hurry(&queue->loop);
    }
}

void talk_resize(struct queue *queue, struct task *task) {
    char *hosts = machine_list(&queue->machine, task->next);
    ask(queue, task, ASK_RESIZE,
        json_pack("{ss si ss}", "is", "resize", "ranks", machine_ranks(&queue->machine, task->next),
                  "hosts", hosts));
    free(hosts);
}

void talk_cap(struct queue *queue, struct task *task, milliwatts cap) {
    task->talk.cap = cap;
    ask(queue, task, ASK_POWER,
        json_pack("{ss sf}", "is", "power", "cap", (double)cap / MILLIWATTS_A_WATT));
}

void talk_poll(struct queue *queue, struct task *task) {
    struct talk *talk = &task->talk;
    const bool eager = !talk->ready && !talk_is_stalled(queue, task);
    if (talk->question == ASK_NOTHING &&
        loop_due(&queue->loop, talk->polled + (eager ? EAGER_POLL_SECONDS : POLL_SECONDS))) {
        talk->polled = queue->loop.now;
        ask(queue, task, ASK_STATUS, json_pack("{ss}", "is", "status"));
    }
    if (talk->question != ASK_NOTHING)
        channel_watch(&talk->channel, &queue->loop);
}

/* Under Slurm a job calls this host by its node's name, whatever it was told. */
static struct node *node_named(const struct machine *machine, const char *name) {
    struct node *node = machine_find(machine, name);
    const char *here = slurm_this_node();
    return node || !here || strcmp(name, here) != 0 ? node : machine_find(machine, "localhost");
}

/* The job knows best: it may have lost a host, or been resized by its owner. */
static void take_hosts(struct queue *queue, struct task *task, const json_t *hosts) {
    const struct machine *machine = &queue->machine;
    const int before = machine_ranks(machine, task->placed);
    memset(task->placed, 0, machine->count * sizeof *task->placed);
    for (size_t i = 0; i < json_array_size(hosts); i++) {
        const json_t *host = json_array_get(hosts, i);
        struct node *node = node_named(machine, field_text(host, "host"));
        if (!node)
            continue;
        task->placed[node - machine->nodes] = (int)field_whole(host, "ranks");
        if (node->cores && !strcmp(field_text(host, "role"), "lost")) {
            queue_say(queue, task, "has lost host %s, which the queue uses no more", node->name);
            node->cores = 0;
        }
    }
    memcpy(task->next, task->placed, machine->count * sizeof *task->placed);
    if (machine_ranks(machine, task->placed) != before)
        queue_say(queue, task, "turns out to have size %d", machine_ranks(machine, task->placed));
}

static void take_status(struct queue *queue, struct task *task, const json_t *status) {
    struct talk *talk = &task->talk;
    /* Another job may have the name, in which case ours is about to fail. */
    talk->ready =
        field_whole(status, "pid") == task->pid && !strcmp(field_text(status, "state"), "running");
    if (!talk->ready)
        return;
    talk->heard = queue->loop.now;
    task->least = (int)field_whole(status, "least");
    task->greatest = (int)field_whole(status, "greatest");
    if (field_whole(status, "wish"))
        task->wish = (int)field_whole(status, "wish");
    const json_t *efficiency = json_object_get(status, "efficiency");
    if (json_is_number(efficiency)) {
        task->demand.efficiency = json_number_value(efficiency);
        task->measured = true;
    }
    take_hosts(queue, task, json_object_get(status, "hosts"));
}

/* Returns whether the change was made. */
static bool take_verdict(struct queue *queue, struct task *task, const struct message *answer,
                         struct refusals *refusals, const char *change) {
    task->talk.heard = queue->loop.now;
    if (message_is(answer, "done")) {
        *refusals = (struct refusals){};
        return true;
    }
    queue_say(queue, task, "refuses %s: %s", change, field_text(answer->json, "why"));
    refusals->until = queue->loop.now + fmin(ldexp(1, refusals->count++), LONGEST_RESPITE);
    task->talk.ready = false; /* its status may tell why */
    return false;
}

static void take_resize(struct queue *queue, struct task *task, const struct message *answer) {
    const size_t bytes = queue->machine.count * sizeof *task->placed;
    const int from = machine_ranks(&queue->machine, task->placed);
    const int to = machine_ranks(&queue->machine, task->next);
    struct talk *talk = &task->talk;
    if (take_verdict(queue, task, answer, to < from ? &talk->shrinks : &talk->expansions,
                     to < from ? "to shrink" : "to grow")) {
        queue_say(queue, task, "%s from %d to %d", to < from ? "shrinks" : "grows", from, to);
        task->resizes++;
        memcpy(task->placed, task->next, bytes);
    } else {
        memcpy(task->next, task->placed, bytes);
    }
}

static void take_cap(struct queue *queue, struct task *task, const struct message *answer) {
    struct talk *talk = &task->talk;
    if (!take_verdict(queue, task, answer, &talk->caps, "a new cap"))
        return;
    if (talk->cap != talk->told_cap)
        queue_say(queue, task, "has a cap of %.10g W", (double)talk->cap / MILLIWATTS_A_WATT);
    task->draw.cap = talk->told_cap = talk->cap;
    talk->cap_doubtful = false;
}

/* Without an answer the job keeps the cores and power of both outcomes, until its status is in. */
void talk_listen(struct queue *queue, struct task *task) {
    struct talk *talk = &task->talk;
    struct message answer;
    if (talk->question == ASK_NOTHING)
        return;
    channel_pump(&talk->channel);
    const bool answered = channel_next(&talk->channel, &answer) && *answer.is;
    if (!answered && !talk->channel.ended)
        return;
    talk->cap_doubtful |= talk->question == ASK_POWER;
    if (!answered)
        talk->ready = false;
    else if (talk->question == ASK_STATUS)
        take_status(queue, task, answer.json);
    else if (talk->question == ASK_RESIZE)
        take_resize(queue, task, &answer);
    else
        take_cap(queue, task, &answer);
    channel_close(&talk->channel);
    talk->question = ASK_NOTHING;
}
