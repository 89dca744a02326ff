#include "ft/agent.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static constexpr int LONGEST_LINE = SHORT_MESSAGE + 2 * MOST_RANKS;
static constexpr int LONGEST_BEAT_MS = 100;

static struct {
    int socket;
    bool connected;
    int beat_ms;
    char heard[LONGEST_LINE];
    size_t length;
    struct background listener;
    atomic_bool closing;
} agent;

bool agent_supervises(void) {
    return getenv("TERN_AGENT") != nullptr;
}

static void send_line(const char *line, size_t length) {
    for (size_t at = 0; agent.connected && at < length;) {
        const ssize_t sent = send(agent.socket, line + at, length - at, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return;
        at += sent > 0 ? (size_t)sent : 0;
    }
}

void agent_tell(json_t *message) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    char *line = agent.connected ? json_dumps(message, JSON_COMPACT) : nullptr;
    json_decref(message);
    if (!line)
        return;
    const size_t length = strlen(line);
    line[length] = '\n';
    pthread_mutex_lock(&lock);
    send_line(line, length + 1);
    pthread_mutex_unlock(&lock);
    free(line);
}

void agent_tell_crashed(void) {
    static const char line[] = "{\"is\":\"crashed\"}\n";
    send_line(line, sizeof line - 1);
}

/* Reads once. Descriptors that come along become standard output and standard error. */
static void hear(void) {
    int files[2];
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof files)];
    struct iovec room = {agent.heard + agent.length, sizeof agent.heard - agent.length};
    struct msghdr message = {.msg_iov = &room,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    const ssize_t got = recvmsg(agent.socket, &message, 0);
    if (got < 0 && errno == EINTR)
        return;
    if (got <= 0) {
        if (!atomic_load(&agent.closing))
            _exit(1);
        return;
    }
    agent.length += (size_t)got;
    const struct cmsghdr *passed = CMSG_FIRSTHDR(&message);
    if (!passed || passed->cmsg_type != SCM_RIGHTS || passed->cmsg_len != CMSG_LEN(sizeof files))
        return;
    memcpy(files, CMSG_DATA(passed), sizeof files);
    (void)fflush(nullptr);
    for (int i = 0; i < 2; i++) {
        dup2(files[i], STDOUT_FILENO + i);
        close(files[i]);
    }
    /* What is left in a buffer when the rank is killed would be lost. */
    static char line[BUFSIZ];
    (void)setvbuf(stdout, line, _IOLBF, sizeof line);
}

/* The next whole line that has been heard, or nullptr. */
static json_t *next_message(void) {
    const char *end = memchr(agent.heard, '\n', agent.length);
    if (!end)
        return nullptr;
    const size_t length = (size_t)(end - agent.heard) + 1;
    json_t *message = json_loadb(agent.heard, length, 0, nullptr);
    memmove(agent.heard, agent.heard + length, agent.length -= length);
    return message ? message : json_null();
}

static int listen_and_beat(void) {
    while (!atomic_load(&agent.closing)) {
        for (json_t *request; (request = next_message());)
            controller_pass_request(request);
        agent_tell(json_pack("{ss}", "is", "beat"));
        if (poll(&(struct pollfd){.fd = agent.socket, .events = POLLIN}, 1, agent.beat_ms) > 0)
            hear();
    }
    return 0;
}

static bool connect_to(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct ucred peer;
    socklen_t size = sizeof peer;
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    agent.socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (agent.socket < 0 || connect(agent.socket, (struct sockaddr *)&address, sizeof address) ||
        getsockopt(agent.socket, SOL_SOCKET, SO_PEERCRED, &peer, &size))
        return false;
    errno = EACCES;
    return agent.connected = peer.uid == geteuid();
}

/* A mutex that this thread holds until it dies, for the agent to wait on. Returns its file, or -1.
 */
static int hold_lifeline(void) {
    const int file = memfd_create("tern-lifeline", MFD_CLOEXEC);
    pthread_mutex_t *mutex =
        file < 0 || ftruncate(file, sizeof(pthread_mutex_t))
            ? MAP_FAILED
            : mmap(nullptr, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    return mutex == MAP_FAILED || pthread_mutex_init(mutex, &kind) || pthread_mutex_lock(mutex)
               ? -1
               : file;
}

static bool read_orders(json_t *go, struct orders *orders) {
    const char *store;
    const char *last;
    const char *origin;
    int expect;
    int first;
    json_int_t failures;
    double timeout;
    if (json_unpack(go, "{ss ss ss sb sb sI sF sF}", "store", &store, "last", &last, "origin",
                    &origin, "expect", &expect, "first", &first, "failures", &failures, "seconds",
                    &orders->seconds, "timeout", &timeout))
        return false;
    (void)snprintf(orders->store, sizeof orders->store, "%s", store);
    orders->last_id = strtoull(last, nullptr, 16);
    orders->origin_id = strtoull(origin, nullptr, 16);
    orders->expect = expect;
    orders->first = first;
    orders->news = json_incref(json_object_get(go, "news"));
    orders->failures = (uint64_t)failures;
    agent.beat_ms = (int)MAX_OF(1, MIN_OF(timeout * 1000 / 4, LONGEST_BEAT_MS));
    return true;
}

void agent_await_orders(struct orders *orders, struct text *problem) {
    const char *path = getenv("TERN_AGENT");
    const char *generation = getenv("TERN_GENERATION");
    *orders = (struct orders){.first = true,
                              .generation = generation ? strtoull(generation, nullptr, 10) : 0};
    if (!path)
        return;
    if (!connect_to(path)) {
        text_add(problem, "rank %d can't reach the agent of tern run at %s: %s", tern_rank(), path,
                 strerror(errno));
        return;
    }
    /* A Tern program that this one starts is no rank of the job. */
    unsetenv("TERN_AGENT");
    agent_tell(json_pack("{ss si sI si si}", "is", "hello", "lifeline", hold_lifeline(),
                         "generation", (json_int_t)orders->generation, "rank", tern_rank(), "ranks",
                         tern_ranks()));
    json_t *go;
    while (!(go = next_message()))
        hear();
    controller_report_to(agent_tell);
    if (read_orders(go, orders))
        background_start(&agent.listener, listen_and_beat);
    else
        text_add(problem, "tern run is of another version than this program's library");
    json_decref(go);
}

/* The socket stays open: the agent takes its closing for the end of the process. */
void agent_close(void) {
    atomic_store(&agent.closing, true);
    if (agent.connected)
        shutdown(agent.socket, SHUT_RD);
    (void)background_ended(&agent.listener, true);
}
