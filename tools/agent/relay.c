/* The ranks' output. All generations share one pipe a stream, so it stays in order and outlasts a
 * kill. When the supervisor falls behind, the pipe fills and the ranks wait, but the agent doesn't.
 */
#include "tools/agent/agent.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WINDOW = 256 << 10, SUPERVISORS_OUTPUT = 3 };

bool relay_open(struct agent *agent) {
    if (agent->local) {
        agent->streams[0].given = SUPERVISORS_OUTPUT;
        agent->streams[1].given = STDERR_FILENO;
        return true;
    }
    for (int i = 0; i < STREAMS; i++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC))
            return false;
        /* One read then takes all there is, and so never ends inside a rank's line. */
        fcntl(ends[0], F_SETPIPE_SZ, MOST_OUTPUT_AT_ONCE);
        agent->streams[i] = (struct stream){.collected = ends[0], .given = ends[1]};
    }
    return true;
}

void relay_watch(struct agent *agent) {
    for (struct stream *stream = agent->streams; stream < agent->streams + STREAMS; stream++)
        loop_watch(&agent->loop, stream->in_flight < WINDOW ? stream->collected : -1, POLLIN,
                   &stream->ready);
}

void relay_serve(struct agent *agent) {
    char bytes[MOST_OUTPUT_AT_ONCE];
    for (int i = 0; i < STREAMS; i++) {
        struct stream *stream = &agent->streams[i];
        const ssize_t got = stream->ready ? read(stream->collected, bytes, sizeof bytes) : 0;
        if (got <= 0)
            continue;
        stream->in_flight += (size_t)got;
        channel_send_payload(&agent->supervisor, json_pack("{ss si}", "is", "output", "stream", i),
                             bytes, (size_t)got);
    }
}

void relay_acknowledge(struct agent *agent, const json_t *receipt) {
    agent->streams[field_whole(receipt, "stream") != 0].in_flight -=
        (size_t)field_whole(receipt, "bytes");
}

/* Waiting for the receipts too means that none is written to an rsh program whose agent has gone,
 * which could end it with output still on the way. */
bool relay_drained(const struct agent *agent) {
    for (const struct stream *stream = agent->streams; stream < agent->streams + STREAMS;
         stream++) {
        int waiting = 0;
        if (stream->collected >= 0)
            ioctl(stream->collected, FIONREAD, &waiting);
        if (waiting || stream->in_flight)
            return false;
    }
    return true;
}
