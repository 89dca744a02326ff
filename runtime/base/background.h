/* Work on a thread of its own, which must not call the runtime. */
#ifndef RUNTIME_BASE_BACKGROUND_H
#define RUNTIME_BASE_BACKGROUND_H

#include <pthread.h>
#include <stdatomic.h>

struct background {
    pthread_t thread;
    int (*work)(void); /* nullptr while there is none */
    int result;
    atomic_bool done;
};

void background_start(struct background *background, int (*work)(void));

/* Whether work was running and has now ended. With `wait`, waits for that. */
bool background_ended(struct background *background, bool wait);

#endif
