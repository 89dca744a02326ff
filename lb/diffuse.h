/* diffuse, as one rank runs it. Every rank starts one, then all call lb_diffuse_round together:
 * first with no messages, and then with all that were sent to them in the round before. */
#ifndef LB_DIFFUSE_H
#define LB_DIFFUSE_H

#include "tern/balance.h"

typedef struct lb_diffuse lb_diffuse;

/* A rank sends another at most one message a round, never an empty one, and none to itself. */
typedef struct lb_message {
    int32_t rank; /* the sender of one received, the receiver of one to send */
    size_t size;
    const void *data; /* needs no alignment */
} lb_message;

typedef struct lb_messages {
    const lb_message *items;
    size_t count;
} lb_messages;

typedef enum lb_diffuse_status {
    LB_DIFFUSE_AGAIN,    /* deliver the messages, and call again */
    LB_DIFFUSE_DONE,     /* on every rank in the same round, with nothing to send */
    LB_DIFFUSE_NO_MEMORY /* on this rank alone; the others cannot finish */
} lb_diffuse_status;

/* Copies what it needs of the rank's own objects. nullptr if memory ran out. */
lb_diffuse *lb_diffuse_start(const tern_lb_object *objects, size_t object_count,
                             const tern_lb_rank *self, int32_t rank, int32_t rank_count);

/* `received` may be in any order. `to_send` is valid until the next call. */
lb_diffuse_status lb_diffuse_round(lb_diffuse *diffuse, lb_messages received, lb_messages *to_send);

/* Once done: the next rank of each of the rank's objects, and the time that this rank will take. */
const int32_t *lb_diffuse_destinations(const lb_diffuse *diffuse);
double lb_diffuse_time(const lb_diffuse *diffuse);

/* The bytes that it holds between rounds. */
size_t lb_diffuse_footprint(const lb_diffuse *diffuse);

void lb_diffuse_free(lb_diffuse *diffuse);

#endif
