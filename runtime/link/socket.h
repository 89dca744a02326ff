/* Unix stream sockets between processes of one user. Each returns a descriptor, or -1 and errno. */
#ifndef RUNTIME_LINK_SOCKET_H
#define RUNTIME_LINK_SOCKET_H

#include <sys/types.h>

int socket_listen(const char *folder, const char *name);

/* These fail with EACCES where the peer is another user. */
int socket_connect(const char *folder, const char *name);
int socket_accept(int listener, pid_t *peer);

#endif
