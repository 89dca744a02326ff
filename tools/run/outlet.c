#include "tools/run/outlet.h"

#include "runtime/link/text.h"
#include "tools/job/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LARGEST_CHUNK = 64 << 10 };

struct chunk {
    struct chunk *next;
    int source;
    size_t size;
    char bytes[];
};

static int copy_input(void) {
    static char bytes[LARGEST_CHUNK];
    prctl(PR_SET_NAME, "tern-writer");
    for (ssize_t size; (size = read(STDIN_FILENO, bytes, sizeof bytes)) > 0;) {
        for (ssize_t done = 0; done < size;) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
            const ssize_t written = write(STDOUT_FILENO, bytes + done, (size_t)(size - done));
            if (written < 0 && errno != EAGAIN && errno != EINTR)
                return errno;
            done += written > 0 ? written : 0;
        }
    }
    return 0;
}

static void start_writer(struct outlet *outlet) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return;
    const pid_t writer =
        process_fork((int[]){ends[1], outlet->target, NO_DESCRIPTOR, NO_DESCRIPTOR});
    if (!writer)
        _exit(copy_input());
    close(ends[1]);
    outlet->socket = ends[0];
    outlet->writer = writer > 0 ? writer : 0;
}

void outlet_put(struct outlet *outlet, int source, const char *bytes, size_t size) {
    struct chunk *chunk = must(malloc(sizeof *chunk + size));
    *chunk = (struct chunk){.source = source, .size = size};
    memcpy(chunk->bytes, bytes, size);
    *(outlet->first ? &outlet->last->next : &outlet->first) = chunk;
    outlet->last = chunk;
}

bool outlet_pass(struct outlet *outlet, struct loop *loop, int *source, size_t *size) {
    struct chunk *chunk = outlet->first;
    if (!chunk)
        return false;
    if (outlet->socket < 0 && !outlet->closed)
        start_writer(outlet);
    if (send(outlet->socket, chunk->bytes, chunk->size, MSG_DONTWAIT) < 0 && errno == EAGAIN) {
        loop_watch(loop, outlet->socket, POLLOUT, nullptr);
        return false;
    }
    *source = chunk->source;
    *size = chunk->size;
    outlet->first = chunk->next;
    free(chunk);
    return true;
}

void outlet_close(struct outlet *outlet) {
    if (outlet->socket >= 0)
        close(outlet->socket);
    outlet->socket = -1;
    outlet->closed = true;
}
