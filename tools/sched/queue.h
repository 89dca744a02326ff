/* The live scheduler. queue.c has its loop, tasks.c the jobs and their processes, talk.c the
 * requests to them, steer.c what follows from a plan, and desk.c the queue's own socket. */
#ifndef TOOLS_SCHED_QUEUE_H
#define TOOLS_SCHED_QUEUE_H

#include "runtime/link/server.h"
#include "tools/sched/core/budget.h"
#include "tools/sched/core/machine.h"
#include "tools/sched/core/spec.h"

#include <sys/types.h>

#define DEFAULT_QUEUE "sched"

static constexpr int MOST_TASKS = 10000;
static constexpr int LONGEST_QUEUE_NAME = 32;
static constexpr int MILLIWATTS_A_WATT = 1000;

enum { GRACE_SECONDS = 60 };

enum task_state {
    TASK_EXPECTED,
    TASK_WAITING,
    TASK_RUNNING,
    TASK_DONE,
    TASK_FAILED,
    TASK_CANCELLED
};
enum question { ASK_NOTHING, ASK_STATUS, ASK_RESIZE, ASK_POWER };

/* After a refusal, the same isn't asked again for a while. */
struct refusals {
    int count;
    double until;
};

/* One request at a time, so that a status never predates a change that was asked for. */
struct talk {
    enum question question;
    struct channel channel;
    bool ready;               /* the job runs, and its size and cap are known */
    double heard, polled;     /* when it was last ready, and last asked for its status */
    milliwatts cap, told_cap; /* as last asked for, and as last confirmed */
    bool cap_doubtful;        /* to be asked for again */
    struct refusals shrinks, expansions, caps;
};

struct task {
    struct spec spec;
    char *directory;
    struct task *later; /* among those present */
    enum task_state state;
    double arrived, started, ended;
    int status, resizes;

    int least, greatest, wish; /* as the job states them, or 0 */
    bool measured;             /* its efficiency */
    struct demand demand;
    struct draw draw;

    pid_t pid;          /* of its tern run */
    int *placed, *next; /* they differ during a resize, when the job holds both */
    struct talk talk;
    enum task_state verdict; /* TASK_RUNNING until the scheduler ends it */
    double kill_at;
};

struct queue {
    const char *name, *output;
    struct machine machine;
    struct words run_options;
    milliwatts budget; /* 0 for none */
    double grace;
    bool stay, backfill, closed;

    char *tool, *folder;
    struct loop loop;
    struct server server;
    int signal_number; /* the one that ends the queue, or 0 */

    struct task *tasks[MOST_TASKS]; /* as they were submitted */
    size_t task_count;
    struct task *present; /* a list of those that wait or run, as they arrived */
    double credited;      /* the time up to which estimates are current */
};

/* The queue's folder in the user's home; the dot keeps it apart from the jobs. From malloc. */
char *queue_folder(const char *name);
bool queue_check_name(const char *name, struct problem *problem);

/* Returns the exit status. */
int queue_serve(struct queue *queue, int signals);
PRINTF_AT(3)
void queue_say(const struct queue *queue, const struct task *task, const char *format, ...);

/* `words` are those of spec_parse. The job will run in `directory`. */
struct task *task_submit(struct queue *queue, const struct words *words, const char *directory,
                         struct problem *problem);
struct task *task_named(const struct queue *queue, const char *name);
void task_start(struct queue *queue, struct task *task, int *placement);
void task_end(struct queue *queue, struct task *task, enum task_state verdict, int signal_number,
              const char *why);
void task_kill(struct queue *queue, struct task *task);
void task_reaped(struct queue *queue, struct task *task, int status);
void tasks_advance(struct queue *queue);

bool talk_is_free(const struct task *task);
bool talk_is_stalled(struct queue *queue, const struct task *task);
void talk_resize(struct queue *queue, struct task *task);
void talk_cap(struct queue *queue, struct task *task, milliwatts cap);
void talk_listen(struct queue *queue, struct task *task);
void talk_poll(struct queue *queue, struct task *task);

void steer(struct queue *queue);

void desk_serve(struct queue *queue);

#endif
