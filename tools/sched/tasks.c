/* A queue's jobs, from their submission to the end of their `tern run`. */
#include "tools/command.h"
#include "tools/job/process.h"
#include "tools/sched/queue.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

struct task *task_named(const struct queue *queue, const char *name) {
    for (size_t i = queue->task_count; i--;)
        if (!strcmp(queue->tasks[i]->spec.name, name))
            return queue->tasks[i];
    return nullptr;
}

static bool check_name(const struct queue *queue, struct spec *spec, struct problem *problem) {
    for (size_t number = queue->task_count + 1; !*spec->name; number++) {
        char *name = formatted("%s-%zu", queue->name, number);
        if (!task_named(queue, name))
            snprintf(spec->name, sizeof spec->name, "%s", name);
        free(name);
    }
    const struct task *other = task_named(queue, spec->name);
    if (other && other->state <= TASK_RUNNING)
        return problem_set(problem, "the queue already has a job named %s", spec->name);
    return !*spec->queue || !strcmp(spec->queue, queue->name) ||
           problem_set(problem, "this queue is %s, not %s", queue->name, spec->queue);
}

static bool has_word(const struct words *words, const char *start) {
    for (size_t i = 0; i < words->count; i++)
        if (starts_with(words->at[i], start))
            return true;
    return false;
}

static bool check_needs(const struct queue *queue, const struct spec *spec,
                        struct problem *problem) {
    const int cores = machine_cores(&queue->machine);
    if (spec->demand.least > cores)
        return problem_set(problem, "the job needs %d cores, and the queue has %d",
                           spec->demand.least, cores);
    if (has_word(&spec->command, "--tern-job"))
        return problem_set(problem, "name the job with --job before the program, not --tern-job");
    return !queue->budget ||
           !(has_word(&spec->command, "--tern-power-cap") ||
             has_word(&spec->settings, "TERN_POWER_CAP=")) ||
           problem_set(problem, "the queue shares a power budget, so a job can't set its own cap");
}

static bool find_program(struct spec *spec, const char *directory, struct problem *problem) {
    char **program = spec->command.at;
    char *path = strchr(*program, '/') && **program != '/' ? formatted("%s/%s", directory, *program)
                                                           : formatted("%s", *program);
    char *found = process_find(path);
    free(path);
    if (!found)
        return problem_set(problem, "there is no program '%.200s' that you can run", *program);
    free(*program);
    *program = found;
    return true;
}

struct task *task_submit(struct queue *queue, const struct words *words, const char *directory,
                         struct problem *problem) {
    struct spec spec;
    if (!spec_parse(&spec, words, problem))
        return nullptr;
    const bool good = (!spec.help || problem_set(problem, "--help is no option of a job")) &&
                      (queue->task_count < MOST_TASKS ||
                       problem_set(problem, "a queue takes at most %d jobs in all", MOST_TASKS)) &&
                      check_name(queue, &spec, problem) && check_needs(queue, &spec, problem) &&
                      find_program(&spec, directory, problem);
    if (!good) {
        spec_free(&spec);
        return nullptr;
    }
    struct task *task = must(malloc(sizeof *task));
    *task = (struct task){.spec = spec,
                          .directory = formatted("%s", directory),
                          .arrived = queue->loop.now + spec.at,
                          .started = NAN,
                          .ended = NAN,
                          .demand = spec.demand,
                          .talk.channel = {.in = -1, .out = -1},
                          .verdict = TASK_RUNNING,
                          .kill_at = INFINITY};
    return queue->tasks[queue->task_count++] = task;
}

[[noreturn]] static void become_job(const struct queue *queue, struct task *task,
                                    const char *hosts) {
    const struct spec *spec = &task->spec;
    struct words words = {};
    words_add(&words, "%s", queue->tool);
    words_add(&words, "run");
    words_add(&words, "-n%d", task->demand.target);
    words_add(&words, "--job=%s", spec->name);
    words_add(&words, "--hosts=%s", hosts);
    words_add(&words, "--min-ranks=%d", spec->demand.least);
    words_add(&words, "--max-ranks=%d", task->greatest);
    words_add(&words, "--scheduled");
    for (size_t i = 0; i < queue->run_options.count; i++)
        words_add(&words, "%s", queue->run_options.at[i]);
    for (size_t i = 0; i < spec->command.count; i++)
        words_add(&words, "%s", spec->command.at[i]);
    /* Jobs share hosts, and each would bind to the same first cores. */
    setenv("TERN_BIND", "none", 1);
    unsetenv("TERN_JOB");
    if (queue->budget)
        words_add(&task->spec.settings, "TERN_POWER_CAP=%.3f",
                  (double)task->draw.cap / MILLIWATTS_A_WATT);
    if (chdir(task->directory) || setenv("PWD", task->directory, 1))
        _exit(command_fail(EXIT_FAILURE, "cannot enter %s: %s", task->directory, strerror(errno)));
    process_exec(words.at, spec->settings.at);
}

static char *output_of(const struct queue *queue, const struct task *task) {
    return formatted("%s/%s.out", queue->output ? queue->output : task->directory, task->spec.name);
}

static void finish(struct queue *queue, struct task *task, enum task_state state) {
    task->state = state;
    task->ended = queue->loop.now;
    task->pid = 0;
    task->draw.cap = 0;
    channel_close(&task->talk.channel);
    free(task->placed);
    free(task->next);
    task->placed = task->next = nullptr;
    loop_hurry(&queue->loop);
}

static bool launch(const struct queue *queue, struct task *task, const char *hosts) {
    char *path = output_of(queue, task);
    const pid_t self = getpid();
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        queue_say(queue, task, "fails: cannot write %s: %s", path, strerror(errno));
    free(path);
    if (file < 0)
        return false;
    task->pid = process_fork((int[]){NO_DESCRIPTOR, file, file, NO_DESCRIPTOR});
    if (!task->pid) {
        process_follow(self, SIGTERM);
        become_job(queue, task, hosts);
    }
    if (task->pid < 0)
        queue_say(queue, task, "fails: cannot start a process: %s", strerror(errno));
    close(file);
    return task->pid > 0;
}

/* Takes the placement over. */
void task_start(struct queue *queue, struct task *task, int *placement) {
    const size_t bytes = queue->machine.count * sizeof *placement;
    char *hosts = machine_list(&queue->machine, placement);
    task->placed = placement;
    task->next = memcpy(must(malloc(bytes)), placement, bytes);
    task->greatest = task->demand.greatest;
    if (launch(queue, task, hosts)) {
        task->state = TASK_RUNNING;
        task->started = task->talk.heard = task->talk.polled = queue->loop.now;
        task->talk.told_cap = task->draw.cap;
        task->demand.size = task->demand.target;
        queue_say(queue, task, "starts with size %d on %s", task->demand.size, hosts);
        if (queue->budget)
            queue_say(queue, task, "has a cap of %.10g W",
                      (double)task->draw.cap / MILLIWATTS_A_WATT);
    } else {
        finish(queue, task, TASK_FAILED);
    }
    free(hosts);
}

void task_end(struct queue *queue, struct task *task, enum task_state verdict, int signal_number,
              const char *why) {
    if (task->state > TASK_RUNNING || task->verdict != TASK_RUNNING)
        return;
    queue_say(queue, task, "%s", why);
    task->verdict = verdict;
    if (task->state != TASK_RUNNING) {
        finish(queue, task, verdict);
        return;
    }
    task->demand.work = 0;
    task->kill_at = queue->loop.now + queue->grace;
    kill(task->pid, signal_number);
    kill(task->pid, SIGCONT);
}

/* Its agents and keepers then end the ranks. */
void task_kill(struct queue *queue, struct task *task) {
    if (task->state != TASK_RUNNING || isinf(task->kill_at))
        return;
    queue_say(queue, task, "is killed");
    task->kill_at = INFINITY;
    kill(task->pid, SIGKILL);
}

void task_reaped(struct queue *queue, struct task *task, int status) {
    const bool unforced = task->verdict == TASK_RUNNING;
    char *path = output_of(queue, task);
    if (status && unforced)
        queue_say(queue, task, "fails with status %d; see %s", status, path);
    else
        queue_say(queue, task, "ends with status %d", status);
    free(path);
    task->status = status;
    finish(queue, task, !status ? TASK_DONE : unforced ? TASK_FAILED : task->verdict);
}

static void check_deadlines(struct queue *queue, struct task *task, int cores) {
    if (task->state == TASK_WAITING && task->spec.demand.least > cores)
        task_end(queue, task, TASK_FAILED, 0, "fails: the hosts that are left have too few cores");
    if (task->state != TASK_RUNNING)
        return;
    if (loop_due(&queue->loop, task->started + task->spec.limit))
        task_end(queue, task, TASK_FAILED, SIGTERM, "has reached its time limit");
    if (loop_due(&queue->loop, task->kill_at))
        task_kill(queue, task);
}

void tasks_advance(struct queue *queue) {
    const int cores = machine_cores(&queue->machine);
    struct task **link = &queue->present;
    while (*link) {
        check_deadlines(queue, *link, cores);
        if ((*link)->state <= TASK_RUNNING)
            link = &(*link)->later;
        else
            *link = (*link)->later;
    }
    for (size_t i = 0; i < queue->task_count; i++) {
        struct task *task = queue->tasks[i];
        if (task->state == TASK_EXPECTED && loop_due(&queue->loop, task->arrived)) {
            task->state = TASK_WAITING;
            *link = task;
            link = &task->later;
            queue_say(queue, task, "arrives");
        }
    }
}
