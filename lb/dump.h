/* Writes one rank's load data as an LBDatafile, DIR/data.RANK.json. Nothing is kept in memory, and
 * the file is valid JSON after lb_dump_open and after each lb_dump_end. */
#ifndef LB_DUMP_H
#define LB_DUMP_H

#include "lb/error.h"
#include "tern/balance.h"

typedef struct lb_dump lb_dump;

/* Ids are unique in the job. Their top bit is dropped: JSON readers stop at 63 bits. */
typedef struct lb_dump_task {
    uint64_t id, collection;
    const int64_t *index;
    size_t index_count; /* may be 0 */
    int32_t home;
    bool migratable;
    double time; /* seconds on a rank of capacity 1 */
    uint64_t bytes;
} lb_dump_task;

typedef struct lb_dump_edge {
    uint64_t from, to; /* ids of tasks on any rank; an edge is written by one rank only */
    double bytes, messages;
} lb_dump_edge;

/* Creates the directory if need be, and replaces the file. nullptr on failure. */
lb_dump *lb_dump_open(const char *directory, int32_t rank, int32_t rank_count, lb_error *error);

/* Removes the files of this rank and those above, which a larger job has left. */
void lb_dump_remove_from(const char *directory, int32_t rank);

/* A phase is lb_dump_begin, its tasks, then its edges, and lb_dump_end. No two have one id. */
void lb_dump_begin(lb_dump *dump, uint64_t phase, const tern_lb_rank *self);
void lb_dump_add_task(lb_dump *dump, const lb_dump_task *task);
void lb_dump_add_edge(lb_dump *dump, const lb_dump_edge *edge);

/* If any write failed, takes the phase out of the file again and returns false. */
bool lb_dump_end(lb_dump *dump, lb_error *error);

void lb_dump_close(lb_dump *dump);

#endif
