/* The supervisor's loop: signals, children, output, and the phases in which a job ends. */
#include "tools/run/job.h"

#include "ft/disk.h"
#include "tools/job/process.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* After an interrupt, how long a stalled reader or a silent host may delay the end. */
static constexpr double PARTING_SECONDS = 2;

/* A process in an uninterruptible wait can't be killed, and its keeper waits for it. */
static constexpr double KEEPER_SECONDS = 10;

void job_say(struct job *job, const char *format, ...) {
    va_list list;
    va_start(list, format);
    char *text = formatted_list(format, list), *line = formatted("tern: %s\n", text);
    va_end(list);
    outlet_put(&job->outlets[1], FROM_SUPERVISOR, line, strlen(line));
    free(line);
    free(text);
}

void job_enter(struct job *job, enum phase phase) {
    job->phase = phase;
    if (phase != PHASE_LIVE) {
        generation_retire(job, &job->standby);
        resizing_call_off(job);
    }
    loop_hurry(&job->loop);
}

void job_end(struct job *job, int status) {
    if (job->phase >= PHASE_CLOSING)
        return;
    job->status = status;
    job->deadline = job->loop.now + KEEPER_SECONDS;
    generation_retire(job, &job->current);
    job_enter(job, PHASE_CLOSING);
}

static void interrupt(struct job *job, int signal_number) {
    job_end(job, EXIT_SIGNALLED + signal_number);
    if (!job->interrupted)
        job->interrupted_at = job->loop.now;
    job->interrupted = true;
}

static void terminate(struct job *job) {
    if (job->phase == PHASE_LIVE && job->directory && *job->directory)
        stopping_begin(job, job->directory, true);
    else if (job->phase == PHASE_LAST_CHECKPOINT || job->phase == PHASE_SAVING)
        job->stop.final = true;
    else
        interrupt(job, SIGTERM);
}

static void suspend(struct job *job) {
    hosts_send(job, json_pack("{ss sb}", "is", "suspend", "on", true));
    raise(SIGSTOP);
    hosts_send(job, json_pack("{ss sb}", "is", "suspend", "on", false));
}

static void writer_ended(struct job *job, struct outlet *outlet, int error) {
    outlet->writer = 0;
    if (!error || error > EXIT_SIGNALLED || outlet->target != STDOUT_FILENO)
        return;
    const int status = error == EPIPE ? EXIT_SIGNALLED + SIGPIPE : EXIT_FAILURE;
    if (error != EPIPE)
        job_say(job, "cannot write the output: %s", strerror(error));
    job_end(job, status);
    job->status = job->status ? job->status : status;
}

static void reap(struct job *job) {
    int waited;
    for (pid_t child; (child = waitpid(-1, &waited, WNOHANG)) > 0;) {
        generations_reaped(job, child, process_status(waited));
        EACH_HOST (host, job)
            if (host->child == child)
                host->child = 0;
        for (int i = 0; i < 2; i++)
            if (job->outlets[i].writer == child)
                writer_ended(job, &job->outlets[i], process_status(waited));
    }
}

static void take_signals(struct job *job, int signals) {
    for (struct signalfd_siginfo info; read(signals, &info, sizeof info) > 0;) {
        const int number = (int)info.ssi_signo;
        const bool stopping = job->phase == PHASE_LAST_CHECKPOINT || job->phase == PHASE_SAVING;
        if (number == SIGCHLD)
            reap(job);
        else if (number == SIGTERM || (number == SIGHUP && stopping))
            terminate(job);
        else if (number == SIGINT || number == SIGHUP)
            interrupt(job, number);
        else if (number == SIGTSTP)
            suspend(job);
        else
            hosts_send(job, json_pack("{ss si}", "is", "signal", "number", number));
    }
}

static void pass_output(struct job *job) {
    for (int i = 0; i < 2; i++) {
        int source;
        size_t size;
        while (outlet_pass(&job->outlets[i], &job->loop, &source, &size))
            if (source != FROM_SUPERVISOR)
                channel_send(&job->hosts[source].channel,
                             json_pack("{ss si sI}", "is", "written", "stream", i, "bytes",
                                       (json_int_t)size));
    }
}

static void abandon_output(struct job *job) {
    for (struct outlet *outlet = job->outlets; outlet < job->outlets + 2; outlet++) {
        outlet_close(outlet);
        if (outlet->writer)
            kill(outlet->writer, SIGKILL);
    }
}

static bool has_children(const struct job *job) {
    bool any = job->outlets[0].writer || job->outlets[1].writer;
    EACH_HOST (host, job)
        any |= host->child != 0;
    return any;
}

/* Standard error closes last, for it tells of a failure to write the other. */
static void flush(struct job *job) {
    if (!job->outlets[0].first)
        outlet_close(&job->outlets[0]);
    if (!job->outlets[0].writer && !job->outlets[1].first)
        outlet_close(&job->outlets[1]);
    if (job->outlets[1].closed && !has_children(job))
        job_enter(job, PHASE_OVER);
}

static bool has_finished(struct job *job) {
    const struct generation *last = job->current;
    return !last || last->exited == last->ranks || loop_due(&job->loop, job->deadline);
}

static void advance_end(struct job *job) {
    if (job->interrupted && loop_due(&job->loop, job->interrupted_at + PARTING_SECONDS))
        abandon_output(job);
    if (job->phase == PHASE_FINISHING && has_finished(job))
        job_end(job, job->status);
    /* The agents go last, because a launcher would make files in their folders again. */
    if (job->phase == PHASE_CLOSING && (!job->generations || loop_due(&job->loop, job->deadline))) {
        hosts_send(job, json_pack("{ss}", "is", "quit"));
        job_enter(job, PHASE_LEAVING);
    }
    if (job->phase == PHASE_LEAVING && job->interrupted)
        EACH_HOST (host, job)
            if (!host->share->local && loop_due(&job->loop, host->heard + PARTING_SECONDS))
                hosts_drop(host);
    if (job->phase == PHASE_LEAVING && hosts_in_state(job, HOST_GONE) == job->options.hosts)
        job_enter(job, PHASE_FLUSHING);
}

int job_supervise(struct job *job, int signals) {
    job->began = real_seconds();
    job->least = job->options.least;
    job->greatest = job->options.greatest;
    job->news = json_array();
    job->changes = json_array();
    job->standing = json_object();
    for (int i = 0; i < 2; i++)
        job->outlets[i] = (struct outlet){.target = STDOUT_FILENO + i, .socket = -1};
    hosts_start(job);
    while (job->phase != PHASE_OVER) {
        bool signalled = false;
        loop_watch(&job->loop, signals, POLLIN, &signalled);
        EACH_HOST (host, job)
            channel_watch(&host->channel, &job->loop);
        server_watch(&job->server, &job->loop);
        loop_wait(&job->loop);

        if (signalled)
            take_signals(job, signals);
        hosts_serve(job);
        clients_serve(job);

        hosts_advance(job);
        recovery_advance(job);
        changes_advance(job);
        stopping_advance(job);
        generations_advance(job);
        advance_end(job);
        pass_output(job);
        if (job->phase == PHASE_FLUSHING)
            flush(job);
    }
    if (job->directory && *job->directory)
        disk_abandon_all(job->directory);
    if (job->stop.directory)
        disk_abandon_all(job->stop.directory);
    return job->status;
}
