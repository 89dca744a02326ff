/* Tasks, and stealing them.
 *
 * A rank's lifelines are the ranks 1, 2, 4, ... below it. When it runs out of tasks it tells them
 * once, and each answers when it has some to spare. So idle ranks send nothing, and can sleep. */
#ifndef RUNTIME_MODEL_TASK_H
#define RUNTIME_MODEL_TASK_H

#include "runtime/transport/queue.h"

struct tasks {
    struct queue queue;
    uint32_t fed;  /* a bit for each rank above that has had tasks and not asked again */
    uint32_t owed; /* a bit for each lifeline that has given tasks and not been asked again */
};

extern HIDDEN struct tasks tasks;

/* Shares tasks with hungry ranks, and runs the newest. There is one. */
void tasks_run_one(void);

/* Asks for more. */
void tasks_starve(void);

void tasks_receive(const struct msg *m);
void tasks_receive_hunger(const struct msg *m);
void tasks_close(void);

#endif
