/* Plans afresh from what is known, and takes whichever steps towards the plan can be taken now.
 * Cores and power are handed on only once their last holder has confirmed giving them up. */
#include "tools/sched/queue.h"

#include <math.h>
#include <string.h>

static int within(int value, int least, int most) {
    return value < least ? least : value > most ? most : value;
}

static int held_on(const struct task *task, size_t host) {
    return task->placed[host] > task->next[host] ? task->placed[host] : task->next[host];
}

static void count_unused(struct queue *queue) {
    struct machine *machine = &queue->machine;
    for (size_t i = 0; i < machine->count; i++)
        machine->nodes[i].unused = machine->nodes[i].cores;
    for (struct task *task = queue->present; task; task = task->later)
        for (size_t i = 0; task->state == TASK_RUNNING && i < machine->count; i++)
            machine->nodes[i].unused -= held_on(task, i);
}

/* A resize under way counts as done, so that the plan that asked for it stands. */
static void describe_running(struct queue *queue, struct task *task) {
    struct demand *demand = &task->demand;
    const bool stalled = talk_is_stalled(queue, task);
    plan_credit(demand, queue->loop.now - queue->credited);
    demand->size = 0;
    for (size_t i = 0; i < queue->machine.count; i++)
        if (queue->machine.nodes[i].cores)
            demand->size += stalled ? held_on(task, i) : task->next[i];
    demand->stuck = stalled || !demand->size || !loop_due(&queue->loop, task->talk.shrinks.until);
    if (!demand->size) /* which would mean that it waits */
        demand->size = 1;
    if (!loop_due(&queue->loop, task->talk.expansions.until))
        demand->greatest = within(demand->size, demand->least, demand->greatest);
    task->draw.stuck = stalled || !loop_due(&queue->loop, task->talk.caps.until);
}

static void describe(struct queue *queue, struct task *task, int cores) {
    const struct demand *asked = &task->spec.demand;
    struct demand *demand = &task->demand;
    const int most = within(cores, asked->least, asked->greatest);
    demand->least = within(task->least, asked->least, most);
    demand->greatest = within(task->greatest ? task->greatest : most, demand->least, most);
    if (task->state == TASK_RUNNING)
        describe_running(queue, task);
    demand->wanted =
        within(task->wish ? task->wish : asked->wanted, demand->least, demand->greatest);
}

/* Returns the power that no job has. */
static milliwatts plan(struct queue *queue) {
    const int cores = machine_cores(&queue->machine);
    struct demand **demands = must(calloc(queue->task_count + 1, sizeof *demands));
    struct draw **draws = must(calloc(queue->task_count + 1, sizeof *draws));
    size_t count = 0;
    for (struct task *task = queue->present; task; task = task->later) {
        describe(queue, task, cores);
        demands[count] = &task->demand;
        draws[count++] = &task->draw;
    }
    queue->credited = queue->loop.now;
    plan_decide(demands, count, cores, queue->backfill);
    milliwatts spare = queue->budget;
    for (struct task *task = queue->present; task; task = task->later) {
        task->draw.cores = task->demand.target;
        spare -= task->draw.cap;
    }
    if (queue->budget)
        budget_share(draws, count, queue->budget, cores);
    free(demands);
    free(draws);
    return spare;
}

static bool start(struct queue *queue, struct task *task, milliwatts *spare) {
    if (queue->budget && (!task->draw.target || task->draw.target > *spare))
        return false;
    int *placement = must(calloc(queue->machine.count, sizeof *placement));
    if (!machine_fit(&queue->machine, placement, task->demand.target)) {
        free(placement);
        return false;
    }
    budget_grant(&task->draw, spare);
    task_start(queue, task, placement);
    return true;
}

static void resize(struct queue *queue, struct task *task) {
    if (talk_is_free(task) && machine_fit(&queue->machine, task->next, task->demand.target))
        talk_resize(queue, task);
}

static void recap(struct queue *queue, struct task *task, milliwatts *spare) {
    struct draw *draw = &task->draw;
    if (!queue->budget || draw->stuck || !talk_is_free(task))
        return;
    if (draw->target < draw->cap || budget_grant(draw, spare))
        talk_cap(queue, task, draw->target);
    else if (task->talk.cap_doubtful)
        talk_cap(queue, task, draw->cap);
}

/* More ranks may draw more than the old cap even at their slowest. */
static bool has_power_to_grow(const struct queue *queue, const struct task *task) {
    return !queue->budget ||
           task->draw.cap >= queue->budget * task->demand.target / machine_cores(&queue->machine);
}

void steer(struct queue *queue) {
    milliwatts spare = plan(queue);
    count_unused(queue);
    for (struct task *task = queue->present; task; task = task->later) {
        if (task->demand.target < task->demand.size)
            resize(queue, task);
        recap(queue, task, &spare);
    }
    /* In order, and before any expansion, in case a shrink is refused. */
    for (struct task *task = queue->present; task; task = task->later)
        if (task->state == TASK_WAITING && task->demand.target && !start(queue, task, &spare))
            return;
    for (struct task *task = queue->present; task; task = task->later)
        if (task->state == TASK_RUNNING && task->demand.target > task->demand.size &&
            has_power_to_grow(queue, task))
            resize(queue, task);
}
