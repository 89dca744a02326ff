/* What a run on Tern did. Each rank keeps its own records, outside Tern. */
#ifndef MODEL_TRACE_H
#define MODEL_TRACE_H

#include "model.h"

enum { RECEIPT = -1, FAULT = -2 };

struct record {
    int actor;
    int position; /* in the actor's history, as its own state counts it */
    int op;       /* that it ran, or RECEIPT, or FAULT for one that it has already described */
    int rank;
    uint64_t digest; /* of a receipt */
    double time;     /* by the host's monotonic clock, so all ranks must share a machine */
};

struct trace {
    struct record *records;
    size_t count, capacity;
};

void reserve_records(struct trace *trace, size_t count);

/* actor.c: runs the program between tern_open and tern_close. Gives Tern's status. */
int run_program(const struct program *program, struct trace *trace);
/* After tern_close: adds a fault unless each copy of an object on this rank was destroyed once. */
void check_copies(int rank);

/* check.c: whether the records of all ranks keep the model's promises. Says why not. */
bool check_trace(const struct model *model, struct trace *trace);

#endif
