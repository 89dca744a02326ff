#include "tools/control/request.h"

#include "runtime/link/home.h"
#include "runtime/link/socket.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

bool request_send(struct channel *channel, const char *job, json_t *request,
                  struct problem *problem) {
    char *folder = home_path(job);
    const int socket = socket_connect(folder, CONTROL_SOCKET);
    const int error = errno;
    free(folder);
    if (socket < 0) {
        json_decref(request);
        return error == ENOENT || error == ECONNREFUSED
                   ? problem_set(problem, "you have no job named %s on this host", job)
                   : problem_set(problem, "cannot reach job %s: %s", job, strerror(error));
    }
    const sighandler_t before = signal(SIGPIPE, SIG_IGN);
    *channel = channel_open(socket, socket, LONG_MESSAGE);
    json_object_set_new(request, "protocol", json_integer(PROTOCOL));
    channel_send(channel, request);
    signal(SIGPIPE, before);
    return true;
}

json_t *request_await(struct channel *channel, const char *job, double seconds,
                      struct problem *problem) {
    struct loop loop = {};
    struct message answer;
    bool answered;
    while (!(answered = channel_next(channel, &answer)) && !channel->ended &&
           !loop_due(&loop, seconds)) {
        channel_watch(channel, &loop);
        loop_wait(&loop);
        channel_pump(channel);
    }
    loop_free(&loop);
    if (!answered || !*answer.is)
        problem_set(problem, "job %s %s", job,
                    channel->ended ? "ended without an answer"
                                   : "doesn't answer; is it suspended?");
    else if (message_is(&answer, "refused"))
        problem_set(problem, "%s", field_text(answer.json, "why"));
    else
        return json_incref(answer.json);
    return nullptr;
}

json_t *request_ask(const char *job, json_t *request, double seconds, struct problem *problem) {
    struct channel channel;
    if (!request_send(&channel, job, request, problem))
        return nullptr;
    json_t *answer = request_await(&channel, job, seconds, problem);
    channel_close(&channel);
    return answer;
}
