/* A rank holds a robust mutex for life. The kernel releases that as the rank dies, but closes its
 * socket only after freeing its memory, which takes a millisecond for every 5 MiB or so. */
#include "tools/agent/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

struct lifeline {
    pthread_mutex_t *mutex;
    int socket;
};

static void release(struct lifeline *line) {
    if (line->mutex != MAP_FAILED)
        munmap(line->mutex, sizeof(pthread_mutex_t));
    if (line->socket >= 0)
        close(line->socket);
    free(line);
}

/* What the rank said before it died can still be read. */
static void *await_death(void *argument) {
    struct lifeline *line = argument;
    if (pthread_mutex_lock(line->mutex) == EOWNERDEAD)
        shutdown(line->socket, SHUT_RD);
    pthread_mutex_unlock(line->mutex);
    release(line);
    return nullptr;
}

/* If any of this fails, the socket still tells, only later. */
void lifeline_watch(pid_t rank, int descriptor, int socket) {
    char *path = formatted("/proc/%d/fd/%d", rank, descriptor);
    const int file = open(path, O_RDWR | O_CLOEXEC);
    free(path);
    if (file < 0)
        return;
    struct lifeline *line = must(malloc(sizeof *line));
    line->mutex =
        mmap(nullptr, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    line->socket = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    close(file);
    pthread_t thread;
    if (line->mutex == MAP_FAILED || line->socket < 0 ||
        pthread_create(&thread, nullptr, await_death, line))
        release(line);
    else
        pthread_detach(thread);
}
