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
    json_int_t stored;
};

struct member {
    const struct host *host; /* NULL until it has said hello */
    json_int_t pid, objects;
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
    json_int_t step;  /* the furthest of its ranks */
    json_int_t asked; /* the last request for a checkpoint that it was sent */
};

/* The newest checkpoint, from which a recovery would start. */
struct protection {
    json_t *checkpoint; /* its "directory", "number", "id" and "parts", or NULL */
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

struct job {
    struct run_options options;
    struct program program;
    struct launcher launcher;
    char *folder, *script, *tool, *store; /* as the agents see them */
    int name_lock, folder_lock;

    struct loop loop;
    enum phase phase;
    int status;
    double began, deadline, pinged_at, interrupted_at;
    bool interrupted;
    struct outlet outlets[2];

    struct host *hosts;
    struct generation *generations, *current, *standby;
    int launches;
    bool has_gone, has_run;
    double standby_due;
    int standby_failures;

    struct tries tries;
    int recoveries;
    double down_since, last_recovery;
    json_int_t step;

    char *directory; /* for checkpoints; NULL until the program has said, and empty for none */
    struct protection protection;
    json_int_t requests;
    struct stop stop;

    int listener;
    bool called;
    struct client *clients;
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
size_t hosts_in_state(const struct job *job, unsigned state);

/* generation.c */
struct generation *generation_launch(struct job *job);
struct generation *generation_live(const struct job *job, json_int_t number);
bool generation_is_ready(const struct generation *generation);
void generation_go(struct job *job, struct generation *generation);
void generation_retire(struct job *job, struct generation **slot);
char *generation_log(const struct generation *generation, int stream);
void generations_reaped(struct job *job, pid_t child, int status);
void generations_advance(struct job *job);

/* reports.c: what agents say of their ranks */
void reports_take(struct job *job, struct host *host, const struct message *message);
void reports_take_progress(struct job *job, const json_t *ranks);
void reports_share_checkpoint(const struct job *job, struct host *host);

/* recovery.c */
PRINTF_AT(4)
void recovery_after(struct job *job, struct generation *generation, enum mishap mishap,
                    const char *format, ...);
void recovery_after_host(struct job *job, struct host *host, const char *how);
void recovery_advance(struct job *job);

/* stopping.c */
void stopping_begin(struct job *job, const char *directory, bool final);
void stopping_save(struct job *job);
void stopping_step_done(struct job *job, struct host *host, int error);
void stopping_advance(struct job *job);

/* clients.c */
void clients_watch(struct job *job);
void clients_serve(struct job *job);
bool clients_await_checkpoint(const struct job *job);
void clients_answer_checkpoints(struct job *job, json_int_t request, bool done, const char *text);
void clients_answer_stops(struct job *job, bool done, const char *text);
void clients_close(struct job *job);

/* status.c */
json_t *status_of(const struct job *job);

#endif
