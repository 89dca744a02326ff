/* The ranks on this host, of every generation, from their connection until their process ends. */
#include "tools/agent/agent.h"

#include "power/journal.h"
#include "runtime/link/socket.h"
#include "tools/job/process.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

struct rank {
    struct rank *next;
    struct channel channel;
    pid_t pid;
    int process; /* a pidfd, which can't come to mean another process */
    json_int_t generation, number;
    double heard;
    bool going;
    bool mourned; /* its end is no news to the supervisor */
    bool exited;
};

static void send_signal(const struct rank *rank, int signal_number) {
    syscall(SYS_pidfd_send_signal, rank->process, signal_number, nullptr, 0);
}

static void report(struct agent *agent, const struct rank *rank, json_t *message) {
    json_object_set_new(message, "generation", json_integer(rank->generation));
    json_object_set_new(message, "rank", json_integer(rank->number));
    channel_send(&agent->supervisor, message);
}

static void hear(struct agent *agent, struct rank *rank) {
    channel_pump(&rank->channel);
    for (struct message message; channel_next(&rank->channel, &message);) {
        rank->heard = agent->loop.now;
        if (message_is(&message, "hello")) {
            rank->generation = field_whole(message.json, "generation");
            rank->number = field_whole(message.json, "rank");
            if (field_whole(message.json, "lifeline") > 0)
                lifeline_watch(rank->pid, (int)field_whole(message.json, "lifeline"),
                               rank->channel.out);
            json_object_set_new(message.json, "pid", json_integer(rank->pid));
            report(agent, rank, json_incref(message.json));
        } else if (*message.is && !message_is(&message, "beat")) {
            report(agent, rank, json_pack("{ss sO}", "is", "said", "message", message.json));
        }
    }
}

static bool belongs(const struct rank *rank, json_int_t generation) {
    return !generation || rank->generation == generation;
}

/* What was said since the poll may explain a death, or name a newer checkpoint. */
static void hear_last_words(struct agent *agent, json_int_t generation) {
    for (struct rank *rank = agent->ranks; rank; rank = rank->next) {
        if (belongs(rank, generation)) {
            rank->channel.ready = true;
            hear(agent, rank);
        }
    }
}

static void admit(struct agent *agent) {
    pid_t pid;
    for (int socket; (socket = socket_accept(agent->listener, &pid)) >= 0;) {
        const int process = (int)syscall(SYS_pidfd_open, pid, 0);
        if (process < 0) {
            close(socket);
            continue;
        }
        struct rank *rank = must(malloc(sizeof *rank));
        *rank = (struct rank){.next = agent->ranks,
                              .channel = channel_open(socket, socket, LONG_MESSAGE),
                              .pid = pid,
                              .process = process,
                              .heard = agent->loop.now};
        agent->ranks = rank;
    }
}

static void report_frozen(struct agent *agent, const struct rank *rank, bool stopped) {
    report(agent, rank, json_pack("{ss sb}", "is", "froze", "stopped", stopped));
}

/* A standby sleeps without a beat, so only its state can tell. */
static void check_pulse(struct agent *agent, struct rank *rank) {
    if (agent->suspended)
        rank->heard = agent->loop.now;
    if (!rank->generation || !loop_due(&agent->loop, rank->heard + agent->timeout))
        return;
    rank->heard = agent->loop.now;
    const bool stopped = process_facts(rank->pid).stopped;
    if (rank->going || stopped)
        report_frozen(agent, rank, stopped);
}

static void forget(struct rank **link) {
    struct rank *rank = *link;
    *link = rank->next;
    channel_close(&rank->channel);
    close(rank->process);
    free(rank);
}

void ranks_watch(struct agent *agent) {
    loop_watch(&agent->loop, agent->listener, POLLIN, &agent->called);
    for (struct rank *rank = agent->ranks; rank; rank = rank->next) {
        channel_watch(&rank->channel, &agent->loop);
        loop_watch(&agent->loop, rank->process, POLLIN, &rank->exited);
    }
}

void ranks_serve(struct agent *agent) {
    if (agent->called)
        admit(agent);
    json_int_t heard_out = -1; /* a generation whose ranks often end together */
    for (struct rank **link = &agent->ranks; *link;) {
        struct rank *rank = *link;
        hear(agent, rank);
        if ((rank->channel.ended || rank->exited) && !rank->mourned) {
            rank->mourned = true;
            if (rank->generation != heard_out)
                hear_last_words(agent, rank->generation);
            heard_out = rank->generation;
            report(agent, rank, json_pack("{ss}", "is", "died"));
        }
        if (rank->exited) {
            report(agent, rank, json_pack("{ss}", "is", "exited"));
            forget(link);
            (void)journal_restore_dead(nullptr);
        } else {
            check_pulse(agent, rank);
            link = &rank->next;
        }
    }
}

/* A rank that can't be reached is dead, which its socket will show. */
static void send_with_streams(const struct agent *agent, const struct rank *rank, char *line) {
    const int streams[STREAMS] = {agent->streams[0].given, agent->streams[1].given};
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof streams)] = {};
    struct iovec text = {.iov_len = strlen(line)};
    text.iov_base = line;
    const struct msghdr message = {.msg_iov = &text,
                                   .msg_iovlen = 1,
                                   .msg_control = control,
                                   .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(sizeof streams);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), streams, sizeof streams);
    sendmsg(rank->channel.out, &message, MSG_NOSIGNAL);
}

void ranks_go(struct agent *agent, json_t *order) {
    const json_int_t generation = field_whole(order, "generation");
    json_object_del(order, "generation");
    json_object_set_new(order, "store", json_string(agent->store));
    char *text = must(json_dumps(order, JSON_COMPACT)), *line = formatted("%s\n", text);
    for (struct rank *rank = agent->ranks; rank; rank = rank->next) {
        if (rank->generation == generation) {
            send_with_streams(agent, rank, line);
            rank->going = true;
            rank->heard = agent->loop.now;
        }
    }
    free(line);
    free(text);
    for (const struct rank *rank = agent->ranks; rank; rank = rank->next)
        if (rank->generation == generation && process_facts(rank->pid).stopped)
            report_frozen(agent, rank, true);
}

void ranks_tell(struct agent *agent, json_int_t generation, json_t *message) {
    for (struct rank *rank = agent->ranks; rank; rank = rank->next)
        if (rank->generation == generation && rank->number == 0)
            channel_send(&rank->channel, json_incref(message));
}

void ranks_signal(struct agent *agent, int signal_number) {
    for (const struct rank *rank = agent->ranks; rank; rank = rank->next)
        if (rank->going)
            send_signal(rank, signal_number);
}

void ranks_kill(struct agent *agent, json_int_t generation) {
    for (struct rank *rank = agent->ranks; rank; rank = rank->next) {
        if (belongs(rank, generation)) {
            send_signal(rank, SIGKILL);
            rank->mourned = true;
        }
    }
    hear_last_words(agent, generation);
}

void ranks_free(struct agent *agent) {
    while (agent->ranks)
        forget(&agent->ranks);
    if (agent->listener >= 0)
        close(agent->listener);
    agent->listener = -1;
    agent->called = false;
}
