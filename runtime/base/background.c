#include "runtime/base/background.h"

#include "runtime/failure.h"

#include <signal.h>
#include <string.h>

static void *run(void *argument) {
    struct background *background = argument;
    background->result = background->work();
    atomic_store(&background->done, true);
    return nullptr;
}

/* The thread takes no signals: they are the program's. */
void background_start(struct background *background, int (*work)(void)) {
    sigset_t all;
    sigset_t before;
    background->work = work;
    atomic_store(&background->done, false);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(&background->thread, nullptr, run, background);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (error)
        fail("can't start a thread: %s", strerror(error));
}

bool background_ended(struct background *background, bool wait) {
    if (!background->work || (!wait && !atomic_load(&background->done)))
        return false;
    pthread_join(background->thread, nullptr);
    background->work = nullptr;
    return true;
}
