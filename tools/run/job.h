/* What the files of `tern run` share. Each time round the loop, the `serve` functions take in what
 * has happened, and the `advance` functions do whatever is then due. */
#ifndef TOOLS_RUN_JOB_H
#define TOOLS_RUN_JOB_H

#include "runtime/link/channel.h"
#include "tools/run/launcher.h"
#include "tools/run/options.h"
#include "tools/run/outlet.h"
#include "tools/run/program.h"

enum phase {
    PHASE_LIVE,
    PHASE_LAST_CHECKPOINT, /* of a stop */
    PHASE_SAVING,          /* the agents write it to disk */
    PHASE_FINISHING,       /* the program has ended, and its ranks exit */
    PHASE_CLOSING,         /* the launchers go */
    PHASE_LEAVING,         /* the agents go */
    PHASE_FLUSHING,        /* the last output goes */
    PHASE_OVER
};

/* The link to a host's agent. */
struct host {
    struct share *share;
    enum { HOST_STARTING, HOST_UP, HOST_GONE } state;
    pid_t child;      /* the agent, or the rsh program */
    json_int_t agent; /* its process id on its own host */
    struct channel channel;
    double heard;
    bool busy; /* with a step of a save */
    bool leaving, asked, surveyed;
    bool vacated; /* its store has yet to be emptied */
    struct room room;
    char why_gone[256];
    json_int_t stored;
};

struct member {
    const struct host *host; /* nullptr until it has said hello */
    json_int_t pid;
};

/* One launch of the program. */
struct generation {
    struct generation *next;
    int number, ranks, greeted, exited;
    struct member *members;
    pid_t keeper; /* 0 once the launcher has ended */
    int launcher_status, logs[2];
    double launched_at, ready_at, launcher_ended_at, retired_at;
    bool going, running, crashed, retired, dismissed;
    json_t *vitals;   /* the latest, or nullptr */
    json_int_t asked; /* the last request for a checkpoint that it was sent */
};

/* The newest checkpoint, from which a recovery would start. */
struct protection {
    json_t *checkpoint; /* its "directory", "number", "id" and "parts", or nullptr */
    char *origin;       /* the id of the checkpoint that the job was restarted from, or empty */
    bool across_hosts;
    json_t *report; /* rank 0's, of the last that was committed */
    double committed_at;
    json_int_t count;
};

enum save_step { SAVE_HALT, SAVE_OWN, SAVE_COMMIT, SAVE_BUDDIES, SAVE_RECOMMIT, SAVE_ABANDON };

struct stop {
    char *directory;
    bool final; /* the job ends even if the save fails */
    json_int_t request, mark;
    double progressed_at;
    enum save_step step;
    bool disturbed; /* a host went during the step */
    int error, staging_error;
};

enum resize_stage {
    RESIZE_NONE,
    RESIZE_SURVEYING, /* new agents start, and all say what memory is free */
    RESIZE_LAUNCHING, /* the successor */
    RESIZE_HANDING,   /* the program stops, and writes its checkpoint */
    RESIZE_STARTING,  /* the successor has taken its place */
    RESIZE_CLEARING   /* old launches and vacated hosts go */
};

/* The resize or drain that is under way. */
struct resize {
    enum resize_stage stage;
    struct share planned[MOST_HOSTS + 1]; /* in the order of the hosts */
    bool partial;                         /* the plan is only a step on the way */
    int generation;                       /* the one that is replaced */
    int tries;
    json_int_t checkpoint; /* the request for one that no vacated host has a part in, or 0 */
    double stopped_at, deadline;
};

/* Slurm is being asked to take nodes back. */
struct release {
    json_int_t ticket; /* of the request, or 0 */
    int answer;
};

struct job {
    struct run_options options;
    struct program program;
    struct launcher launcher;
    char *folder, *script, *tool, *store; /* as the agents see them */
    int folder_lock;
    bool head_has_no_store;

    struct loop loop;
    enum phase phase;
    int status;
    double began, deadline, pinged_at, interrupted_at;
    bool interrupted;
    struct outlet outlets[2];

    struct host *hosts;
    struct generation *generations, *current, *standby, *successor;
    int launches;
    bool has_gone, has_run;
    double standby_due;
    int standby_failures;

    struct tries tries;
    int recoveries;
    double down_since, last_recovery;
    json_int_t step;
    json_t *news;   /* events for the next generation to announce */
    double news_at; /* up to when the last one counts its seconds */

    json_t *changes;   /* requests that wait their turn; the first may be under way */
    json_t *standing;  /* the last mask and power cap, which each generation has to be told */
    json_int_t ticket; /* of the last request that a generation was sent */
    int relayed_to;    /* the generation that has the first change, or 0 */
    int least, greatest, wish;
    struct resize resize;
    int resizes;
    double last_resize;
    struct release release;
    int lookout; /* from the step that hears Slurm's warnings, or -1 */

    char *directory; /* for checkpoints; nullptr until the program has said, and empty for none */
    struct protection protection;
    json_int_t requests, served;
    struct stop stop;

    struct server server;
    struct waiter *waiters;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `host` */
#define EACH_HOST(host, job) \
    for (struct host *host = (job)->hosts; host < (job)->hosts + (job)->options.hosts; host++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* job.c */
PRINTF_AT(2) void job_say(struct job *job, const char *format, ...);
void job_enter(struct job *job, enum phase phase);
void job_end(struct job *job, int status);
int job_supervise(struct job *job, int signals);

/* hosts.c. Messages are taken over. */
void hosts_start(struct job *job);
void hosts_serve(struct job *job);
void hosts_advance(struct job *job);
void hosts_send(struct job *job, json_t *message);
void hosts_drop(struct host *host);
void hosts_join(struct job *job, struct host *host);
void hosts_dismiss(struct host *host);
bool hosts_are_starting(const struct job *job);
size_t hosts_in_state(const struct job *job, unsigned state);

/* generation.c */
struct generation *generation_launch(struct job *job, const struct share *shares);
struct generation *generation_live(const struct job *job, json_int_t number);
bool generation_is_ready(const struct generation *generation);
void generation_go(struct job *job, struct generation *generation);
/* Takes the request over. */
void generation_ask(struct job *job, const struct generation *generation, json_t *request);
/* Takes over an event that has stopped the program since then. */
void generation_add_news(struct job *job, json_t *event, double since);
void generation_retire(struct job *job, struct generation **slot);
char *generation_log(const struct generation *generation, int stream);
void generations_reaped(struct job *job, pid_t child, int status);
void generations_advance(struct job *job);

/* reports.c: what agents say of their ranks */
void reports_take(struct job *job, struct host *host, const struct message *message);
void reports_share_checkpoint(const struct job *job, struct host *host);

/* recovery.c */
PRINTF_AT(4)
void recovery_after(struct job *job, struct generation *generation, enum mishap mishap,
                    const char *format, ...);
void recovery_after_host(struct job *job, struct host *host, const char *how);
void recovery_promote(struct job *job, struct generation **next);
void recovery_advance(struct job *job);

/* changes.c: masks, power caps, resizes and drains, in turn. Messages are taken over. */
void changes_add(struct job *job, json_t *request);
void changes_finish(struct job *job, json_t *answer);
void changes_take_answer(struct job *job, json_t *answer);
void changes_take_wish(struct job *job, json_int_t ranks);
void changes_renew(struct job *job);
void changes_advance(struct job *job);

/* plan.c */
bool plan_make(struct job *job, const json_t *request, struct problem *problem);

/* resizing.c */
void resizing_advance(struct job *job, const json_t *request);
void resizing_call_off(struct job *job);
void resizing_lose_successor(struct job *job, const char *cause);
void resizing_take_handover(struct job *job, double seconds);
void resizing_take_running(struct job *job);

/* slurm_release.c: to be called until it returns true. Sets `*refusal` if Slurm kept the nodes. */
bool slurm_release(struct job *job, const json_t *request, json_t **refusal);

/* slurm_lookout.c */
void slurm_post_lookout(struct job *job);
void slurm_heed_lookout(struct job *job);

/* stopping.c */
void stopping_begin(struct job *job, const char *directory, bool final);
void stopping_save(struct job *job);
void stopping_step_done(struct job *job, struct host *host, int error);
void stopping_advance(struct job *job);

/* clients.c */
void clients_serve(struct job *job);
bool clients_await_checkpoint(const struct job *job);
void clients_answer_checkpoints(struct job *job, json_int_t request, bool done, const char *text);
void clients_answer_stops(struct job *job, bool done, const char *text);
void clients_close(struct job *job, int status);

/* status.c */
json_t *status_of(const struct job *job);

#endif
