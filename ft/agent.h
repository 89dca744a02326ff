/* A rank's line to the agent of tern run on its host. Without tern run, these calls do nothing. */
#ifndef FT_AGENT_H
#define FT_AGENT_H

#include "runtime/controller.h"

#include <jansson.h>

/* What the agent says when this generation is to run. */
struct orders {
    char store[PATH_MAX];
    uint64_t generation, failures;
    uint64_t last_id,
        origin_id;  /* of the job's last checkpoint, and of the one it restarted from */
    double seconds; /* since the job began */
    json_t *news;   /* events since the last generation ran, or nullptr */
    bool expect;    /* a checkpoint has been committed */
    bool first;     /* no generation has run yet */
};

bool agent_supervises(void);

/* Sleeps, as a standby, until the agent gives the word. From then on a thread tells the agent that
 * the rank is alive, passes requests to the desk, and ends the process if the agent is gone. */
void agent_await_orders(struct orders *orders, struct text *problem);
void agent_close(void);

/* Takes over the value. */
void agent_tell(json_t *message);

/* Safe in a signal handler. */
void agent_tell_crashed(void);

#endif
