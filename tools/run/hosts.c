/* The agents: starting them, their lease, and noticing their loss. */
#include "tools/job/process.h"
#include "tools/run/job.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A first login may be slow, whatever the timeout. */
static constexpr double LOGIN_SECONDS = 20;

[[noreturn]] static void become_agent(const struct job *job, const struct share *share) {
    signal(SIGTERM, SIG_IGN); /* ssh, too, must outlast a signal to every process */
    if (share->local) {
        execv("/proc/self/exe", (char *[]){job->tool, "agent", nullptr});
        _exit(EXIT_FAILURE);
    }
    char *command = nullptr;
    size_t size;
    FILE *stream = must(open_memstream(&command, &size));
    fputs("exec ", stream);
    put_quoted(stream, job->tool);
    fputs(" agent", stream);
    fclose(stream);
    if (job->launcher.allocation)
        slurm_exec(share->host, command);
    process_exec((char *[]){job->launcher.rsh, (char *)share->host, command, nullptr}, nullptr);
}

static void send_setup(const struct job *job, struct host *host, bool again) {
    const struct share *share = host->share;
    char *held = formatted("/proc/%d/fd/%d", getpid(), job->program.file);
    json_t *setup =
        json_pack("{ss si ss ss sb sb sf ss ss sI ss}", "is", "setup", "protocol", PROTOCOL,
                  "folder", job->folder, "host", share->host, "local", share->local, "again", again,
                  "timeout", job->options.timeout, "program",
                  share->local ? held : job->program.path, "called", base_name(job->program.path),
                  "hash", job->program.hash, "store", share->role == ROLE_HEAD ? "" : job->store);
    channel_send_payload(&host->channel, setup, job->script, strlen(job->script));
    free(held);
}

/* A failure shows as the end of the channel. */
static void start(struct job *job, struct host *host, bool again) {
    int ends[2] = {-1, -1};
    *host = (struct host){.share = host->share, .heard = job->loop.now};
    if (!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        const pid_t child = process_fork((int[]){
            ends[1], ends[1], STDERR_FILENO, host->share->local ? STDOUT_FILENO : NO_DESCRIPTOR});
        if (!child)
            become_agent(job, host->share);
        host->child = child > 0 ? child : 0;
        close(ends[1]);
    }
    host->channel = channel_open(ends[0], ends[0], LONG_MESSAGE);
    send_setup(job, host, again);
}

void hosts_start(struct job *job) {
    job->hosts = must(calloc(MOST_HOSTS + 1, sizeof *job->hosts));
    if (job->options.hosts > 1)
        job->program.hash = (json_int_t)file_hash(job->program.file);
    EACH_HOST (host, job) {
        host->share = &job->options.shares[host - job->hosts];
        job->head_has_no_store |= host->share->role == ROLE_HEAD && *job->store;
        start(job, host, false);
    }
    slurm_post_lookout(job);
}

/* Its role is still that of one that has left, so nothing relies on it yet. */
void hosts_join(struct job *job, struct host *host) {
    raise_descriptor_limit();
    if (!job->program.hash)
        job->program.hash = (json_int_t)file_hash(job->program.file);
    start(job, host, false);
}

void hosts_dismiss(struct host *host) {
    host->leaving = true;
    if (host->state == HOST_STARTING)
        hosts_drop(host);
    else
        channel_send(&host->channel, json_pack("{ss}", "is", "quit"));
}

bool hosts_are_starting(const struct job *job) {
    EACH_HOST (host, job)
        if (host->state == HOST_STARTING && host->share->role != ROLE_LEFT)
            return true;
    return false;
}

void hosts_send(struct job *job, json_t *message) {
    EACH_HOST (host, job)
        channel_send(&host->channel, json_incref(message));
    json_decref(message);
}

size_t hosts_in_state(const struct job *job, unsigned state) {
    size_t count = 0;
    EACH_HOST (host, job)
        count += host->state == state;
    return count;
}

/* An agent that is still there must not take the end of its input for the supervisor's death. */
void hosts_drop(struct host *host) {
    channel_send(&host->channel, json_pack("{ss}", "is", "quit"));
    channel_close(&host->channel);
    if (host->child && kill(-host->child, SIGKILL))
        kill(host->child, SIGKILL);
    host->state = HOST_GONE;
    host->busy = false;
}

static void never_came(struct job *job, struct host *host, const char *why) {
    if (!*host->why_gone)
        snprintf(host->why_gone, sizeof host->why_gone, "%s", why);
    if (job->phase >= PHASE_CLOSING || host->share->role == ROLE_LEFT)
        return;
    const bool needed = host->share->role != ROLE_SPARE || host->share->local;
    job_say(job, "cannot use %s %s: %s", needed ? "host" : "the spare", host->share->host, why);
    host->share->role = ROLE_LOST;
    host->share->listed = false;
    if (needed)
        job_end(job, EXIT_FAILURE);
}

/* This host is plainly still there, and so is its store. */
static void lose(struct job *job, struct host *host, const char *how) {
    const bool was_up = host->state == HOST_UP;
    hosts_drop(host);
    if (!was_up || host->share->role == ROLE_LEFT)
        never_came(job, host, how);
    else if (job->phase < PHASE_CLOSING)
        recovery_after_host(job, host, how);
    if (was_up && host->share->local && job->phase < PHASE_CLOSING)
        start(job, host, true);
}

static void take(struct job *job, struct host *host, const struct message *message) {
    const json_t *json = message->json;
    if (message_is(message, "ready")) {
        host->state = HOST_UP;
        host->agent = field_whole(json, "pid");
        reports_share_checkpoint(job, host);
    } else if (message_is(message, "refused")) {
        never_came(job, host, field_text(json, "why"));
    } else if (message_is(message, "pong")) {
        host->stored = field_whole(json, "stored");
    } else if (message_is(message, "room")) {
        host->room = (struct room){field_real(json, "memory"), field_real(json, "store")};
        host->surveyed = true;
    } else if (message_is(message, "output")) {
        outlet_put(&job->outlets[field_whole(json, "stream") != 0], (int)(host - job->hosts),
                   message->payload, message->size);
    } else if (message_is(message, "done")) {
        stopping_step_done(job, host, (int)field_whole(json, "error"));
    } else {
        reports_take(job, host, message);
    }
}

void hosts_serve(struct job *job) {
    EACH_HOST (host, job) {
        if (host->state == HOST_GONE)
            continue;
        channel_pump(&host->channel);
        for (struct message message; channel_next(&host->channel, &message);) {
            if (!*message.is) /* a login script's greeting */
                continue;
            host->heard = job->loop.now;
            take(job, host, &message);
        }
        if (host->channel.ended && host->share->role == ROLE_LOST)
            hosts_drop(host);
        else if (host->channel.ended)
            lose(job, host,
                 host->state == HOST_UP ? "its agent is gone" : "its agent didn't start");
    }
}

void hosts_advance(struct job *job) {
    slurm_heed_lookout(job);
    const double period = policy_ping_period(job->options.timeout, job->options.hosts);
    if (loop_due(&job->loop, job->pinged_at + period)) {
        hosts_send(job, json_pack("{ss sb}", "is", "ping", "measure",
                                  job->phase == PHASE_LAST_CHECKPOINT));
        job->pinged_at = job->loop.now;
        loop_due(&job->loop, job->pinged_at + period);
    }
    const double patience = policy_host_patience(job->options.timeout, job->options.hosts);
    EACH_HOST (host, job) {
        /* An agent that is leaving is silent while it removes its store. */
        const bool slow =
            host->state == HOST_STARTING || host->leaving || job->phase == PHASE_LEAVING;
        if (host->state != HOST_GONE &&
            loop_due(&job->loop, host->heard + fmax(patience, slow ? LOGIN_SECONDS : 0)))
            lose(job, host, "it doesn't answer");
    }
}
