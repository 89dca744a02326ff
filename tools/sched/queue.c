/* The live scheduler's loop: signals, children, and its end. */
#include "tools/sched/queue.h"

#include "tools/job/process.h"

#include <math.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* For the agents of a killed `tern run` to end its ranks and clear up. */
static constexpr double ORPHAN_SECONDS = 30;

char *queue_folder(const char *name) {
    return formatted(".queue-%s", name);
}

bool queue_check_name(const char *name, struct problem *problem) {
    return is_plain_name(name, LONGEST_QUEUE_NAME) ||
           problem_set(problem,
                       "'%.80s' is no queue name: use up to %d letters, digits, '.', '_' "
                       "and '-'",
                       name, LONGEST_QUEUE_NAME);
}

void queue_say(const struct queue *queue, const struct task *task, const char *format, ...) {
    va_list list;
    va_start(list, format);
    printf("%8.2f  %s ", queue->loop.now, task->spec.name);
    vprintf(format, list);
    putchar('\n');
    fflush(stdout);
    va_end(list);
}

/* Returns whether there are children left. */
static bool reap(struct queue *queue) {
    int waited;
    pid_t child;
    while ((child = waitpid(-1, &waited, WNOHANG)) > 0)
        for (struct task *task = queue->present; task; task = task->later)
            if (task->pid == child)
                task_reaped(queue, task, process_status(waited));
    return !child;
}

/* Jobs get the same signal, so SIGTERM saves those that have a directory. A second one kills. */
static void interrupt(struct queue *queue, int signal_number) {
    for (size_t i = 0; i < queue->task_count; i++) {
        if (queue->signal_number)
            task_kill(queue, queue->tasks[i]);
        else
            task_end(queue, queue->tasks[i], TASK_CANCELLED, signal_number,
                     "is cancelled, as the queue ends");
    }
    queue->closed = true;
    if (!queue->signal_number)
        queue->signal_number = signal_number;
}

static void take_signals(struct queue *queue, int signals) {
    for (struct signalfd_siginfo info; read(signals, &info, sizeof info) > 0;)
        if (info.ssi_signo != SIGCHLD)
            interrupt(queue, info.ssi_signo == SIGINT ? SIGINT : SIGTERM);
}

static size_t count_in(const struct queue *queue, enum task_state first, enum task_state last) {
    size_t count = 0;
    for (size_t i = 0; i < queue->task_count; i++)
        count += queue->tasks[i]->state >= first && queue->tasks[i]->state <= last;
    return count;
}

static void summarise(const struct queue *queue) {
    double wait = 0, turnaround = 0, ran = 0;
    for (size_t i = 0; i < queue->task_count; i++) {
        const struct task *task = queue->tasks[i];
        if (!isnan(task->started)) {
            wait += task->started - task->arrived;
            turnaround += task->ended - task->arrived;
            ran++;
        }
    }
    printf("%zu done, %zu failed, %zu cancelled", count_in(queue, TASK_DONE, TASK_DONE),
           count_in(queue, TASK_FAILED, TASK_FAILED),
           count_in(queue, TASK_CANCELLED, TASK_CANCELLED));
    if (ran > 0)
        printf("; mean wait %.2f s, mean turnaround %.2f s", wait / ran, turnaround / ran);
    putchar('\n');
}

static void take_turn(struct queue *queue) {
    desk_serve(queue);
    for (struct task *task = queue->present; task; task = task->later)
        if (task->state == TASK_RUNNING)
            talk_listen(queue, task);
    tasks_advance(queue);
    steer(queue);
    for (struct task *task = queue->present; task; task = task->later)
        if (task->state == TASK_RUNNING)
            talk_poll(queue, task);
}

int queue_serve(struct queue *queue, int signals) {
    queue->loop.last_woken = real_seconds();
    for (double deadline = INFINITY;;) {
        take_signals(queue, signals);
        const bool children = reap(queue);
        take_turn(queue);
        if ((queue->closed || !queue->stay) && !count_in(queue, TASK_EXPECTED, TASK_RUNNING)) {
            queue->closed = true;
            deadline = fmin(deadline, queue->loop.now + ORPHAN_SECONDS);
            if (!children || loop_due(&queue->loop, deadline))
                break;
        }
        loop_watch(&queue->loop, signals, POLLIN, nullptr);
        server_watch(&queue->server, &queue->loop);
        loop_wait(&queue->loop);
    }
    summarise(queue);
    if (queue->signal_number)
        return EXIT_SIGNALLED + queue->signal_number;
    return count_in(queue, TASK_FAILED, TASK_FAILED) ? EXIT_FAILURE : EXIT_SUCCESS;
}
