#include "supervised.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

int socket_at(const char *path, bool listening) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const struct sockaddr *at = (const struct sockaddr *)&address;
    const bool failed = listening ? bind(descriptor, at, sizeof address) || listen(descriptor, 1)
                                  : connect(descriptor, at, sizeof address);
    if (failed)
        close(descriptor);
    return failed ? -1 : descriptor;
}

int job_send(const struct job *job, const char *text) {
    const int descriptor = socket_at(text_of("%s/control", job_home(job->name)), false);
    const struct timeval patience = {.tv_sec = 60};
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    send(descriptor, text, strlen(text), MSG_NOSIGNAL);
    return descriptor;
}

const char *next_line_on(int descriptor) {
    static char line[1 << 16];
    size_t length = 0;
    while (length < sizeof line - 1 && read(descriptor, line + length, 1) == 1 &&
           line[length++] != '\n')
        continue;
    return text_of("%.*s", (int)length, line);
}

const char *answer_on(int descriptor) {
    const char *line = next_line_on(descriptor);
    close(descriptor);
    return line;
}

int job_request(const struct job *job, const char *kind, const char *fields) {
    return job_send(
        job, text_of("{\"is\":\"%s\",\"protocol\":1%s%s}\n", kind, *fields ? "," : "", fields));
}
