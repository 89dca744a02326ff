#include "tools/agent/agent.h"

#include "ft/headroom.h"
#include "power/journal.h"
#include "tools/command.h"
#include "tools/job/process.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* How long to wait for the setup, and for ranks that have been killed to go. */
static constexpr double SETUP_SECONDS = 60;
static constexpr double DYING_SECONDS = 5;

static void take_setup(struct agent *agent, const struct message *setup) {
    struct problem problem;
    agent->local = field_flag(setup->json, "local");
    agent->timeout = field_real(setup->json, "timeout");
    const bool ready =
        (field_whole(setup->json, "protocol") == PROTOCOL ||
         problem_set(&problem, "its tern command is of another version")) &&
        (relay_open(agent) || problem_set(&problem, "cannot make a pipe: %s", strerror(errno))) &&
        folder_open(agent, setup, &problem);
    channel_send(&agent->supervisor,
                 ready ? json_pack("{ss si}", "is", "ready", "pid", getpid())
                       : json_pack("{ss so}", "is", "refused", "why", json_lossy(problem.text)));
    agent->leaving = !ready;
}

static void answer_ping(struct agent *agent, const json_t *ping) {
    const json_int_t stored = field_flag(ping, "measure") ? folder_stored_bytes(agent) : 0;
    channel_send(&agent->supervisor, json_pack("{ss sI}", "is", "pong", "stored", stored));
}

static void obey(struct agent *agent, const struct message *order) {
    json_t *json = order->json;
    const json_int_t generation = field_whole(json, "generation");
    if (message_is(order, "setup")) {
        take_setup(agent, order);
    } else if (message_is(order, "ping")) {
        answer_ping(agent, json);
    } else if (message_is(order, "survey") && agent->store) {
        channel_send(&agent->supervisor,
                     json_pack("{ss sf sI}", "is", "room", "memory", (double)headroom_here(),
                               "store", folder_free_bytes(agent)));
    } else if (message_is(order, "go")) {
        ranks_go(agent, json);
    } else if (message_is(order, "kill")) {
        ranks_kill(agent, generation);
    } else if (message_is(order, "clear")) {
        folder_clear_generation(agent, generation);
    } else if (message_is(order, "tell")) {
        ranks_tell(agent, generation, json_object_get(json, "message"));
    } else if (message_is(order, "signal")) {
        ranks_signal(agent, (int)field_whole(json, "number"));
    } else if (message_is(order, "suspend")) {
        agent->suspended = field_flag(json, "on");
        ranks_signal(agent, agent->suspended ? SIGSTOP : SIGCONT);
    } else if (message_is(order, "written")) {
        relay_acknowledge(agent, json);
    } else if (message_is(order, "keep")) {
        json_decref(agent->kept);
        agent->kept = json_incref(json_object_get(json, "checkpoint"));
    } else if (message_is(order, "empty")) {
        json_decref(agent->kept);
        agent->kept = nullptr;
        folder_empty_store(agent);
    } else if (message_is(order, "halt")) {
        ranks_kill(agent, 0);
        channel_send(&agent->supervisor, json_pack("{ss}", "is", "done"));
    } else if (message_is(order, "save")) {
        saving_begin(agent, json);
    } else if (message_is(order, "quit")) {
        agent->leaving = true;
    }
}

static void turn(struct agent *agent) {
    channel_watch(&agent->supervisor, &agent->loop);
    ranks_watch(agent);
    relay_watch(agent);
    if (agent->chore.pid)
        loop_watch(&agent->loop, agent->chore.ended, POLLIN, &agent->chore.ready);
    loop_wait(&agent->loop);
    channel_pump(&agent->supervisor);
    for (struct message order; channel_next(&agent->supervisor, &order);) {
        agent->heard = agent->loop.now;
        obey(agent, &order);
    }
    ranks_serve(agent);
    relay_serve(agent);
    saving_serve(agent);
}

static bool is_supervised(struct agent *agent) {
    return !agent->supervisor.ended && (agent->local || agent->suspended ||
                                        !loop_due(&agent->loop, agent->heard + agent->timeout));
}

static void end_ranks(struct agent *agent) {
    const double deadline = agent->loop.now + DYING_SECONDS;
    while (agent->ranks && !loop_due(&agent->loop, deadline)) {
        ranks_kill(agent, 0);
        turn(agent);
    }
    ranks_free(agent);
    (void)journal_restore_dead(nullptr);
}

int agent_main(int argc, char **) {
    if (argc != 1 || isatty(STDIN_FILENO))
        return command_fail(EXIT_USAGE, "the agent is for tern run to start");
    /* A batch system signals every process, and the agent must outlast the ranks to save them. */
    static const int ignored[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2, SIGPIPE, SIGIO};
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
        signal(ignored[i], SIG_IGN);
    umask(077);
    raise_descriptor_limit();
    struct agent agent = {.supervisor = channel_open(dup(0), dup(1), LONG_MESSAGE),
                          .timeout = SETUP_SECONDS,
                          .began = time(nullptr) - 1,
                          .lock = -1,
                          .listener = -1,
                          .streams = {{.collected = -1}, {.collected = -1}}};
    while (!agent.leaving && is_supervised(&agent))
        turn(&agent);
    /* A host that is merely cut off saves nothing: the job goes on without it. */
    const bool orphaned = !agent.leaving && agent.supervisor.ended;
    end_ranks(&agent);
    while (is_supervised(&agent) && !(relay_drained(&agent) && channel_flushed(&agent.supervisor)))
        turn(&agent);
    saving_abort(&agent);
    if (orphaned)
        saving_alone(&agent);
    folder_close(&agent);
    json_decref(agent.kept);
    channel_close(&agent.supervisor);
    loop_free(&agent.loop);
    return EXIT_SUCCESS;
}
