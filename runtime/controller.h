/* What a controller is, and all that it may ask of the runtime. A controller watches summaries,
 * asks for a pause, and acts in it. It makes no MPI call. */
#ifndef RUNTIME_CONTROLLER_H
#define RUNTIME_CONTROLLER_H

#include "runtime/base/background.h"
#include "runtime/base/memory.h"
#include "runtime/base/table.h"
#include "runtime/control/collective.h"
#include "runtime/failure.h"
#include "runtime/image/image.h"
#include "runtime/link/server.h"
#include "runtime/options.h"
#include "runtime/telemetry.h"

#include <jansson.h>

/* Any hook may be nullptr.
 *
 * A rank is a process that isn't masked. So after a mask tern_rank and tern_ranks differ, and
 * another process may be the root, which is rank 0. A controller sees that as it sees a new
 * generation: `save` and `stop` on the old ranks, then `start` on the new. */
struct controller {
    const char *name; /* in checkpoints */
    /* On every rank, in this order. Each writes to `problem` if the job can't go on. `open` checks
     * the options and changes nothing outside the process, which may be only a standby. */
    void (*open)(const struct options *options, struct text *problem);
    void (*begin)(struct text *problem);
    /* On every rank, in the pause before a run. Sets `*restored` if there is to be no start. */
    void (*restore)(bool *restored);
    /* On every rank, in a pause, so they can be collective. No hook below is called before `start`
     * or after `stop`, except `fit`, `doze` and the last three. Every rank gets what the root last
     * saved, or nullptr; the value is on loan. Notes that are on their way at a `stop` may be lost.
     */
    void (*start)(const json_t *saved);
    void (*stop)(void);
    /* Likewise, for each checkpoint and before each `stop`. The root returns a new value, which
     * should be small, or nullptr. */
    json_t *(*save)(void);
    /* On the root: an event, on loan; see controller_announce. */
    void (*hear)(const json_t *event);
    /* On the root: a request from the job's socket. Returns a new answer, or nullptr if the request
     * is not this controller's. After JSON's null, controller_answer is to follow. */
    json_t *(*answer)(const json_t *request);
    /* On the root: whether something is under way that a mask has to wait for. */
    bool (*is_busy)(void);
    /* For a mask. Whether this host can hold so many more bytes of objects. */
    bool (*has_room)(uint64_t bytes);
    /* On every rank, between `stop` and `start`: empties the ranks that are leaving, and balances
     * the others, whatever the policy. Returns the bytes that moved. */
    uint64_t (*fit)(bool leaving);
    /* On the root, between two handlers. */
    void (*observe)(const struct summary *summary);
    /* On every rank, between two handlers: when it has asked to be woken, and with a message. */
    void (*tick)(void);
    void (*receive)(int from, const void *head, const void *bytes, size_t size);
    /* In a masked process, some tens of times a second. */
    void (*doze)(void);
    /* On every rank, in a pause that it asked for: no handler runs, and nothing is on its way. */
    void (*act)(void);
    /* Likewise, in the pause that ends a run. */
    void (*end_run)(int status);
    /* On a rank that the program's error is about to end, and in the handler of a fatal signal. */
    void (*failed)(int status);
    void (*crashed)(void);
    void (*close)(void);
};

/* The table of controllers, in the order in which they act. nullptr ends it. */
extern const struct controller *const controllers[];

/* From the root: pause at once, or with `at_marks` let objects first get to their next step mark.
 * They wait there only while the others make progress. */
void pause_soon(const struct controller *asker, bool at_marks);

/* From every rank: pause when the first object marks this step. One such wish holds at a time. */
void pause_at(const struct controller *asker, uint64_t step);

/* From the root: ends the run as tern_exit does. */
void pause_to_exit(int status);

/* On the root, in a pause: the run will end straight after it. No image holds that. */
bool pause_exit_wanted(void);

/* Has every controller's `tick` called after at most this long, once. */
void controller_wake_in(double seconds);

/* To the same controller on a rank, without a pause. Between two ranks, messages keep their order.
 */
enum { CONTROLLER_LONGEST_HEAD = 2048 };
void controller_send(const struct controller *from, int rank, const void *head, size_t head_size,
                     const void *bytes, size_t size);

/* From the root: tells all controllers, and the job's subscribers, what has happened. Takes the
 * details over; they may be nullptr. docs/protocol.md lists the kinds. The event is the details
 * with "event": kind, "time" since the job began, "seconds" that it held the program up, and
 * "reason".
 */
void controller_announce(const char *kind, double time, double seconds, const char *reason,
                         json_t *details);

/* From the root. Takes the answer over. */
void controller_answer(json_t *answer);

/* Collective, in a pause that another generation will go on from: saves and stops them all. */
void controllers_stop(void);

/* On the root: a mask waits for the controllers to be idle. */
bool controller_mask_waits(void);

/* For the controller that has a line to a supervisor, in the first process. The first, from
 * `begin`, names where answers, events and vitals go. The second takes a request over, on any
 * thread. */
void controller_report_to(void (*tell)(json_t *message));
void controller_pass_request(json_t *request);

/* From any process, masked or not: makes a request as a client would, and drops the answer. */
void controller_petition(json_t *request);

/* The lowest rank on this host, and how many it has. */
int controller_host(void);
int controller_host_ranks(void);

/* This process's number as it was launched, which no mask changes. */
int controller_process(void);

/* When this pause began to hold the program up, as tern_time gives it. */
double pause_began(void);

/* The strategies that the program has declared. */
const tern_strategy_ *controller_strategies(void);

#endif
