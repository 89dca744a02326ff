/* Tagged messages, which wait at their object until it expects them and all have come. */
#ifndef RUNTIME_MODEL_GATHER_H
#define RUNTIME_MODEL_GATHER_H

#include "runtime/model/object.h"

/* The meta of a tagged message. */
struct stamp {
    int64_t tag;
    uint64_t serial;
    uint64_t collection;
    struct key sender;
};

struct expectation {
    uint64_t entry;
    int64_t tag;
    uint64_t count;
};

struct report;

void gather_expect(struct object *object, const struct expectation *expectation);

/* A tagged message on loan, and one that the gather may keep. */
void gather_receive(const struct msg *m);
void gather_take(struct msg *m);

/* Runs the entry of the complete gather that a MSG_FIRE names, if it is still here. */
void gather_fire(const struct msg *m);

/* Counts what an object expects, and writes that to `to` unless it is nullptr. */
size_t gathers_list(const struct object *object, struct expectation *to);

/* Calls `visit` with each message that waits at an object. */
void gathers_visit(const struct object *object, void (*visit)(const struct msg *m, void *argument),
                   void *argument);

/* Sends the messages that wait at an object to a rank, or frees them. */
void gathers_pass_on(const struct object *object, int rank);
void gathers_drop(struct object *object);

void gathers_report(const struct object *object, struct report *report);
void gathers_close(void);

#endif
