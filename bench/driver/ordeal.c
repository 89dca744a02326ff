#include "ordeal.h"

#include <err.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In milliseconds. Each look takes a core from a rank, and a status takes a process. */
enum { OUTPUT_PERIOD = 2, STANDBY_PERIOD = 50, APP_PERIOD = 1000 };

struct ordeal {
    const struct bench *bench;
    const struct contender *contender;
    const struct running *job;
    struct work work;
    FILE *figures;
    pid_t victim;
    int recoveries, stalls; /* lines read so far */
};

/* What is known of each checkpoint. */
enum { COMPLETE, BLOCKED, STALLED, COSTS };

void add_tern_command(struct command *command, const struct bench *bench, const char *subcommand) {
    add_word(command, "%s/tern", bench->folder);
    add_words(command, subcommand);
    add_word(command, "tern-bench-%d", getpid());
}

static struct outcome control(const struct ordeal *ordeal, const char *subcommand) {
    struct command command = {};
    add_tern_command(&command, ordeal->bench, subcommand);
    const struct outcome outcome = run_command(&command, nullptr, ordeal->bench->deadline);
    free_command(&command);
    return outcome;
}

static bool order(const struct ordeal *ordeal, const char *subcommand) {
    struct outcome outcome = control(ordeal, subcommand);
    fputs(outcome.errors, stderr);
    free_outcome(&outcome);
    return !outcome.failure;
}

/* nullptr if the job doesn't answer. */
static json_t *status_of(const struct ordeal *ordeal) {
    struct outcome outcome = control(ordeal, "status --json");
    json_t *status = json_loads(outcome.output, 0, nullptr);
    free_outcome(&outcome);
    return status;
}

/* Reads the one or two numbers of the line of this name that follows `earlier` others. */
static bool read_line(const struct ordeal *ordeal, const char *name, int64_t earlier,
                      double numbers[2]) {
    bool found = false;
    char *output = output_so_far(ordeal->job);
    char *rest = output;
    for (const char *line = strsep(&rest, "\n"); rest && !found; line = strsep(&rest, "\n")) {
        const char *text = find_line(line, name);
        found = text && earlier-- == 0;
        if (found) {
            char *second = nullptr;
            numbers[0] = strtod(text, &second);
            numbers[1] = strtod(second, nullptr);
        }
    }
    free(output);
    return found;
}

static bool await_line(const struct ordeal *ordeal, const char *name, int64_t earlier,
                       double numbers[2]) {
    for (bool ended = false; !read_line(ordeal, name, earlier, numbers);
         ended = ends_within(ordeal->job, OUTPUT_PERIOD)) {
        if (ended) {
            return false;
        }
    }
    return true;
}

/* Since the last call. The balancer's pauses are among them, as it sizes objects too. */
static double longest_new_stall(struct ordeal *ordeal) {
    double longest = 0;
    for (double line[2]; read_line(ordeal, "stalled", ordeal->stalls, line); ordeal->stalls++) {
        longest = fmax(longest, line[0]);
    }
    return longest;
}

/* When the program's objects had all answered, or NAN. */
static double await_roll_call(struct ordeal *ordeal, const char *name, int earlier) {
    double numbers[2];
    if (!await_line(ordeal, name, earlier, numbers)) {
        return NAN;
    }
    ordeal->victim = (pid_t)numbers[1];
    return numbers[0];
}

static bool time_checkpoint(struct ordeal *ordeal, int64_t lap, double costs[COSTS]) {
    double line[2] = {};
    if (ordeal->contender->role == CHARM_FT) {
        const bool taken = await_line(ordeal, "checkpointed", lap, line);
        costs[COMPLETE] = costs[BLOCKED] = costs[STALLED] = line[0];
        return taken;
    }
    (void)longest_new_stall(ordeal);
    json_t *status = order(ordeal, "checkpoint") ? status_of(ordeal) : nullptr;
    bool taken = json_unpack(status, "{s{sF sF}}", "last_checkpoint", "seconds", &costs[COMPLETE],
                             "blocked", &costs[BLOCKED]) == 0;
    json_decref(status);
    taken = taken &&
            await_line(ordeal, "stalled", ordeal->stalls + ranks_of(ordeal->contender) - 1, line);
    costs[STALLED] = longest_new_stall(ordeal);
    return taken && costs[STALLED] > 0;
}

static void record(const struct ordeal *ordeal, const char *name, double value) {
    fprintf(ordeal->figures, "%s: %.6g\n", name, value);
}

static bool take_checkpoints(struct ordeal *ordeal) {
    static const char *const names[COSTS] = {"seconds", "blocked", "stalled"};
    static double costs[COSTS][MAX_LAPS];
    const size_t laps = (size_t)ordeal->work.laps;
    for (size_t lap = 0; lap < laps; lap++) {
        double these[COSTS] = {};
        if (!time_checkpoint(ordeal, (int64_t)lap, these)) {
            return false;
        }
        for (int i = 0; i < COSTS; i++) {
            costs[i][lap] = these[i];
        }
    }
    if (ordeal->work.variant == CHECKPOINTED) {
        record(ordeal, "first", costs[COMPLETE][0]);
        for (int i = 0; i < COSTS; i++) {
            record(ordeal, names[i], median(costs[i] + 1, laps - 1));
        }
    }
    return true;
}

static bool await_standby(const struct ordeal *ordeal) {
    bool ready = ordeal->contender->role != TERN;
    while (!ready && !ends_within(ordeal->job, STANDBY_PERIOD)) {
        json_t *status = status_of(ordeal);
        ready = json_is_true(json_object_get(status, "standby_ready"));
        json_decref(status);
    }
    return ready;
}

/* 0 if it isn't known. */
static pid_t agent_of_second_host(const struct ordeal *ordeal) {
    json_t *status = status_of(ordeal);
    const char *host = nullptr;
    int agent = 0;
    const bool known = json_unpack(json_array_get(json_object_get(status, "hosts"), 1), "{ss si}",
                                   "host", &host, "agent", &agent) == 0 &&
                       strcmp(host, SECOND_HOST) == 0;
    json_decref(status);
    return known ? agent : 0;
}

/* To kill(), the numbers below 1 mean whole groups. */
static bool strike(pid_t process) {
    return process > 1 && kill(process, SIGKILL) == 0;
}

/* The seconds from the kill until the program runs again, or NAN. */
static double time_recovery(struct ordeal *ordeal) {
    const bool whole_host = ordeal->work.variant == HOST_LOST;
    const pid_t agent = whole_host ? agent_of_second_host(ordeal) : 0;
    const double killed_at = now();
    if (whole_host && !strike(agent)) {
        return NAN;
    }
    /* A rank that has lost its agent may be gone already. */
    if (!strike(ordeal->victim) && !whole_host) {
        return NAN;
    }
    return await_roll_call(ordeal, "recovered", ordeal->recoveries++) - killed_at;
}

/* Returns what went wrong, or nullptr. Where checkpoints are timed, the kill proves the last one.
 */
static const char *undergo(struct ordeal *ordeal) {
    if (isnan(await_roll_call(ordeal, "ready", 0)) || !await_standby(ordeal)) {
        return "did not get ready";
    }
    if (!take_checkpoints(ordeal)) {
        return "did not complete a checkpoint";
    }
    const int64_t kills = ordeal->contender->role & WITHOUT_STANDBY ? 1 : ordeal->work.turns;
    for (int64_t i = 0; i < kills; i++) {
        const double seconds = time_recovery(ordeal);
        if (!(seconds > 0)) {
            return "did not recover";
        }
        if (ordeal->work.variant != CHECKPOINTED) {
            record(ordeal, i == 0 ? "seconds" : "second-kill", seconds);
        }
    }
    fputs("verified: yes\n", ordeal->figures);
    return nullptr;
}

static struct outcome attend_survivor(struct ordeal *ordeal) {
    const bool ends_itself = ordeal->contender->role == CHARM_FT;
    const char *failure = undergo(ordeal);
    if (!failure && !ends_itself && !order(ordeal, "stop --discard")) {
        failure = "could not be stopped";
    }
    if (failure) {
        kill(ordeal->job->child, SIGTERM);
    }
    struct outcome outcome = finish_command(ordeal->job);
    if (failure || !ends_itself) {
        outcome.failure = failure;
    }
    return outcome;
}

static struct outcome attend_app(const struct ordeal *ordeal) {
    double checkpoints = 0;
    while (!ends_within(ordeal->job, APP_PERIOD)) {
        json_t *status = status_of(ordeal);
        checkpoints = fmax(checkpoints, json_number_value(json_object_get(status, "checkpoints")));
        json_decref(status);
    }
    record(ordeal, "checkpoints", checkpoints);
    return finish_command(ordeal->job);
}

struct outcome attend(const struct bench *bench, const struct contender *contender,
                      const struct running *job) {
    char *figures = nullptr;
    size_t size = 0;
    struct ordeal ordeal = {.bench = bench,
                            .contender = contender,
                            .job = job,
                            .work = work_of(contender->which, bench->quick, bench->laps),
                            .figures = open_memstream(&figures, &size)};
    if (!ordeal.figures) {
        err(EXIT_FAILURE, "cannot hold a job's figures");
    }
    struct outcome outcome = contender->which->app ? attend_app(&ordeal) : attend_survivor(&ordeal);
    char *printed = outcome.output;
    if (fclose(ordeal.figures) != 0 || asprintf(&outcome.output, "%s%s", printed, figures) < 0) {
        err(EXIT_FAILURE, "cannot hold a job's figures");
    }
    free(printed);
    free(figures);
    return outcome;
}
