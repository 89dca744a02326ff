#include "job.h"

#include "driver/environment.h"
#include "driver/figures.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DEADLINE_SECONDS = 600, LOOK_MILLISECONDS = 2 };

static void look_again(const struct job *job) {
    if (ends_within(&job->running, LOOK_MILLISECONDS))
        errx(EXIT_FAILURE, "the job ended early:\n%s", finish_command(&job->running).errors);
}

void job_mark(struct job *job) {
    for (int rank = 0; rank < job->ranks; rank++) {
        struct row *row = &job->board->rows[rank];
        row->peak = row->memory;
        for (enum counter counter = 0; counter < COUNTERS; counter++)
            job->marks[rank][counter] = row->counts[counter];
    }
}

int64_t job_count(const struct job *job, int rank, enum counter counter) {
    return job->board->rows[rank].counts[counter] - job->marks[rank][counter];
}

static int64_t total(const struct job *job, enum counter counter) {
    int64_t sum = 0;
    for (int rank = 0; rank < job->ranks; rank++)
        sum += job->board->rows[rank].counts[counter];
    return sum;
}

/* In this order, a message that passes between the two sums can't make them equal. */
static void await_delivery(const struct job *job) {
    for (;; look_again(job)) {
        const int64_t received = total(job, RECEIVED);
        if (received == total(job, SENT))
            return;
    }
}

static void await_count(const struct job *job, int rank, enum counter counter, int64_t least) {
    while (job_count(job, rank, counter) < least)
        look_again(job);
}

/* `mask` may be nullptr. */
static void await_resumption(const struct job *job, const char *mask) {
    for (int rank = 0; rank < job->ranks; rank++)
        await_count(job, rank, RESUMES, !mask || mask[rank] == '1');
    await_delivery(job);
}

void job_await_result(struct job *job, enum errand errand) {
    const int64_t before = job->board->results;
    job->board->errand = errand;
    while (job->board->results == before)
        look_again(job);
    await_delivery(job);
}

void job_await_pause(struct job *job, enum errand errand) {
    job->board->errand = errand;
    await_resumption(job, nullptr);
}

void job_await_rounds(struct job *job, int rounds) {
    for (int rank = 0; rank < job->ranks; rank++)
        await_count(job, rank, ROUNDS, rounds);
}

static void steer(const char *verb, const char *argument) {
    struct command command = {};
    add_word(&command, "%s", beside("tern"));
    add_words(&command, words("%s scaling-%d", verb, getpid()));
    add_words(&command, argument);
    free(output_of(&command));
}

void job_checkpoint(struct job *job) {
    steer("checkpoint", nullptr);
    await_resumption(job, nullptr);
}

void job_mask(struct job *job, const char *mask) {
    steer("mask", mask);
    await_resumption(job, mask);
}

void job_crash(struct job *job) {
    const struct row *rows = job->board->rows;
    pid_t old[BOARD_ROWS] = {};
    for (int rank = 0; rank < job->ranks; rank++)
        old[rank] = rows[rank].pid;
    if (old[job->ranks - 1] <= 0 || kill(old[job->ranks - 1], SIGKILL))
        errx(EXIT_FAILURE, "cannot kill the last rank");
    for (int rank = 0; rank < job->ranks; rank++)
        while (rows[rank].pid == old[rank] || !rows[rank].pid)
            look_again(job);
    memset(job->marks, 0, sizeof job->marks);
    await_resumption(job, nullptr);
}

static void add_hosts(struct command *command, const struct cluster *cluster) {
    char list[CLUSTER_MOST_HOSTS * sizeof(CLUSTER_SUBNET "000")] = "";
    for (int host = 1, at = 0; host <= cluster->hosts; host++)
        at += snprintf(list + at, sizeof list - (size_t)at, "," CLUSTER_SUBNET "%d", host);
    add_word(command, "--hosts=%s", list + 1);
    add_word(command, "--rsh=%s", beside("tern-bench-cluster-rsh"));
}

void job_start(struct job *job, const struct cluster *cluster, int ranks, const char *flags) {
    *job = (struct job){.file = memfd_create("board", MFD_CLOEXEC), .ranks = ranks};
    job->board =
        mmap(nullptr, sizeof *job->board, PROT_READ | PROT_WRITE, MAP_SHARED, job->file, 0);
    if (job->board == MAP_FAILED || ftruncate(job->file, sizeof *job->board))
        err(EXIT_FAILURE, "cannot make the board");
    struct command command = {};
    struct command environment =
        mpi_environment(beside("."), cluster->hosts ? &(struct machine){} : nullptr, ranks);
    add_word(&environment, BOARD_VARIABLE "=/proc/%d/fd/%d", getpid(), job->file);
    add_word(&command, "%s", beside("tern"));
    add_words(&command,
              words("run --job scaling-%d -n %d --no-standby --timeout 60", getpid(), ranks));
    if (cluster->hosts)
        add_hosts(&command, cluster);
    add_word(&command, "%s", beside("tern-bench-scaled"));
    add_words(&command, "--tern-transport=mpi --tern-checkpoint=off --tern-lb-period=1");
    add_words(&command, flags);
    job->running = start_command(&command, &environment, DEADLINE_SECONDS);
    free_command(&environment);
    free_command(&command);
    job_await_result(job, ERRAND_REDUCE);
}

void job_stop(struct job *job) {
    steer("stop", "--discard");
    struct outcome outcome = finish_command(&job->running);
    free_outcome(&outcome);
    munmap(job->board, sizeof *job->board);
    close(job->file);
}
