/* `tern agent`: one on each host, for the whole job. It talks to the supervisor over its standard
 * input and output, and to the host's ranks over a Unix socket. */
#ifndef TOOLS_AGENT_AGENT_H
#define TOOLS_AGENT_AGENT_H

#include "runtime/link/channel.h"
#include "runtime/link/text.h"

#include <sys/types.h>
#include <time.h>

enum { STREAMS = 2, MOST_OUTPUT_AT_ONCE = 64 << 10 };

/* One of the ranks' two output streams. */
struct stream {
    int given;        /* to the ranks */
    int collected;    /* the other end, or -1 where they write to the supervisor's own */
    size_t in_flight; /* sent, and not yet acknowledged */
    bool ready;
};

/* A step of a save, in a child process because it blocks. */
struct chore {
    pid_t pid;
    int ended; /* a pipe that the child holds open */
    bool ready;
};

struct agent {
    struct loop loop;
    struct channel supervisor;
    bool local; /* the supervisor's child, which needs no lease: the channel's end tells */
    double timeout, heard;
    bool suspended, leaving;
    time_t began;

    char *name, *folder, *store;
    int lock, listener;
    bool called;

    struct rank *ranks;
    struct stream streams[STREAMS];
    struct chore chore;
    json_t *kept; /* the checkpoint to save if the supervisor dies, or nullptr */
};

/* folder.c */
bool folder_open(struct agent *agent, const struct message *setup, struct problem *problem);
void folder_clear_generation(const struct agent *agent, json_int_t generation);
json_int_t folder_stored_bytes(const struct agent *agent);
json_int_t folder_free_bytes(const struct agent *agent);
void folder_empty_store(const struct agent *agent);
void folder_close(struct agent *agent);

/* ranks.c. Generation 0 means all. */
void ranks_watch(struct agent *agent);
void ranks_serve(struct agent *agent);
void ranks_go(struct agent *agent, json_t *order);
void ranks_tell(struct agent *agent, json_int_t generation, json_t *message);
void ranks_signal(struct agent *agent, int signal_number);
void ranks_kill(struct agent *agent, json_int_t generation);
void ranks_free(struct agent *agent);

/* lifeline.c. Makes a rank's socket end as soon as the rank does. */
void lifeline_watch(pid_t rank, int descriptor, int socket);

/* relay.c */
bool relay_open(struct agent *agent);
void relay_watch(struct agent *agent);
void relay_serve(struct agent *agent);
void relay_acknowledge(struct agent *agent, const json_t *receipt);
bool relay_drained(const struct agent *agent);

/* saving.c */
void saving_begin(struct agent *agent, const json_t *order);
void saving_serve(struct agent *agent);
void saving_abort(struct agent *agent);
void saving_alone(const struct agent *agent);

#endif
