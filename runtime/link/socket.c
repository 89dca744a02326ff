#include "runtime/link/socket.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

enum { CONNECT_SECONDS = 10 };

/* The limit on a job's name keeps the path short enough. */
static struct sockaddr_un address_of(const char *folder, const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", folder, name);
    return address;
}

static int abandon(int descriptor, int error) {
    if (descriptor >= 0)
        close(descriptor);
    errno = error;
    return -1;
}

static int check_peer(int descriptor, pid_t *pid) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) || peer.uid != geteuid())
        return abandon(descriptor, EACCES);
    if (pid)
        *pid = peer.pid;
    return descriptor;
}

int socket_listen(const char *folder, const char *name) {
    const struct sockaddr_un address = address_of(folder, name);
    const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (const struct sockaddr *)&address, sizeof address) ||
        listen(listener, SOMAXCONN))
        return abandon(listener, errno);
    return listener;
}

int socket_connect(const char *folder, const char *name) {
    const struct sockaddr_un address = address_of(folder, name);
    const struct timeval patience = {.tv_sec = CONNECT_SECONDS};
    const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0 ||
        setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) ||
        connect(descriptor, (const struct sockaddr *)&address, sizeof address))
        return abandon(descriptor, errno);
    return check_peer(descriptor, nullptr);
}

int socket_accept(int listener, pid_t *peer) {
    const int descriptor = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    return descriptor < 0 ? -1 : check_peer(descriptor, peer);
}
