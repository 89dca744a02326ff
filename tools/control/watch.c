#include "tools/control/watch.h"

#include "tools/command.h"
#include "tools/control/request.h"
#include "tools/report/screen.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { RECENT_EVENTS = 32 };

static constexpr double FRAME_SECONDS = 0.5;
static constexpr double STATUS_SECONDS = 2;

struct watch {
    const char *job;
    struct channel stream;
    json_t *status, *events;
    struct problem trouble; /* why the status is old, or empty */
    bool ended;
    json_int_t exit_status;
};

static void take_events(struct watch *watch) {
    channel_pump(&watch->stream);
    for (struct message message; channel_next(&watch->stream, &message);) {
        if (!message_is(&message, "event"))
            continue;
        if (json_array_size(watch->events) == RECENT_EVENTS)
            json_array_remove(watch->events, 0);
        json_array_append(watch->events, message.json);
        if (!strcmp(field_text(message.json, "event"), "end")) {
            watch->ended = true;
            watch->exit_status = field_whole(message.json, "status");
        }
    }
}

static void ask_status(struct watch *watch) {
    json_t *status =
        request_ask(watch->job, json_pack("{ss}", "is", "status"), STATUS_SECONDS, &watch->trouble);
    if (!status)
        return;
    json_decref(watch->status);
    watch->status = status;
    *watch->trouble.text = 0;
}

/* A terminal is drawn over, and is left in no special mode, so any signal may end the command. */
static bool draw(const struct watch *watch) {
    struct winsize size = {};
    const bool terminal = !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    const struct screen screen = {size.ws_row ? size.ws_row - 1 : 39,
                                  size.ws_col ? size.ws_col - 1 : 119, terminal};
    fputs(terminal ? "\033[H" : "", stdout);
    screen_draw(stdout, screen, watch->status, watch->events, watch->trouble.text);
    fputs(terminal ? "\033[J" : "\n", stdout);
    return !fflush(stdout);
}

static void await_frame(struct watch *watch) {
    struct loop loop = {};
    while (!watch->ended && !watch->stream.ended && !loop_due(&loop, FRAME_SECONDS)) {
        channel_watch(&watch->stream, &loop);
        loop_wait(&loop);
        take_events(watch);
    }
    loop_free(&loop);
}

static int follow(struct watch *watch) {
    setvbuf(stdout, nullptr, _IOFBF, 0);
    for (take_events(watch); !watch->ended && !watch->stream.ended; take_events(watch)) {
        if (!draw(watch))
            return EXIT_FAILURE;
        await_frame(watch);
        ask_status(watch);
    }
    *watch->trouble.text = 0;
    if (!draw(watch))
        return EXIT_FAILURE;
    if (!watch->ended)
        return command_fail(EXIT_FAILURE, "job %s is gone, without saying how it ended",
                            watch->job);
    printf("job %s ended with status %lld\n", watch->job, watch->exit_status);
    return EXIT_SUCCESS;
}

int watch_job(const char *job) {
    struct watch watch = {.job = job, .events = json_array()};
    int status;
    ask_status(&watch);
    if (watch.status &&
        request_send(&watch.stream, job, json_pack("{ss}", "is", "events"), &watch.trouble)) {
        status = follow(&watch);
        channel_close(&watch.stream);
    } else {
        status = command_fail(EXIT_FAILURE, "%s", watch.trouble.text);
    }
    json_decref(watch.status);
    json_decref(watch.events);
    return status;
}
