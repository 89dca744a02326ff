#ifndef TESTS_STATUS_H
#define TESTS_STATUS_H

#include <sys/wait.h>

/* A status from waitpid as a shell gives it. */
static inline int shell_status(int status) {
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

#endif
