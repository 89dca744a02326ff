/* What the runtime has measured, as controllers see it. Times are seconds of work on a rank of
 * capacity 1, so they don't depend on where the work ran, or on who else used that core. */
#ifndef RUNTIME_TELEMETRY_H
#define RUNTIME_TELEMETRY_H

#include "runtime/telemetry/machine.h"

#include <tern.h>

/* The whole job over a short window. It travels up the tree while the program runs. */
struct summary {
    double time;   /* since the job began */
    double window; /* since the previous summary, or the last pause */
    double capacity;
    double work;         /* done each second, by all ranks */
    double busiest;      /* the most that a rank did each second, over its capacity */
    double step_work;    /* in one step of all objects that mark steps */
    double slowest_step; /* the most of that on a rank, over its capacity */
    double marked_work;  /* like `work`, but only what steps account for */
    double largest;      /* the longest step of one object */
    uint64_t marks;      /* steps that objects ended in the window */
    uint64_t handlers;   /* that ran in the window */
    uint64_t steppers, objects;
    uint64_t unborn;            /* objects that have yet to run their first entry */
    uint64_t vacated, stranded; /* ranks of capacity 0, and the objects that have to leave them */
    uint64_t commands;          /* changes of capacity that were ordered, ever */
    uint64_t step;              /* the highest that an object has reached */
};

/* The objects of one index. */
struct load_item {
    uint64_t id;       /* the same on every rank */
    uint64_t position; /* in its grid; for a sparse index, a hash */
    double load;       /* a step; where no object marks steps, since the last inventory */
    double trend;
    uint64_t bytes;
    bool pinned;
    bool resident; /* a member of a tern_each_rank collection */
};

struct load_edge {
    uint64_t from, to; /* ids */
    double bytes, messages;
};

struct inventory {
    struct load_item *items;
    struct load_edge *edges; /* sent from this rank, a step */
    size_t item_count, edge_count;
    double capacity;
    double steps;  /* that the mean object has made since the last inventory */
    uint64_t step; /* the highest in the job */
};

/* Collective, in a pause. Lists what is on this rank, and starts a new period of measurement. */
void inventory_take(struct inventory *inventory);
void inventory_free(struct inventory *inventory);

/* An item's address and home rank, until the first item is moved. */
tern_ref inventory_address(size_t item);
int inventory_home(size_t item);
int inventory_axes(size_t item);

/* For tern_get_stats. */
void telemetry_count_balancing_step(void);

/* Sends an item to a rank. */
void inventory_move(size_t item, int rank);

/* The highest step that an object has marked on this rank, and how many objects are here. */
uint64_t telemetry_step(void);
uint64_t telemetry_objects(void);

/* Records every send, instead of as many as cost next to nothing. */
void telemetry_record_all_edges(void);

/* The busiest rank's load over the mean: by steps where the program marks them. */
bool summary_has_steps(const struct summary *summary);
double summary_imbalance(const struct summary *summary);

#endif
