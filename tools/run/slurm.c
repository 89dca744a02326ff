/* What the job holds. The environment tells of its start, and only the controller of the present.
 */
#include "tools/run/slurm.h"

#include "tools/job/process.h"
#include "tools/run/options.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Slurm's commands try a busy controller again for about this long. */
static constexpr double ANSWER_SECONDS = 60;

/* A running job shows as one of the others while that goes on. */
#define RUNNING_STATES "--states=RUNNING,CONFIGURING,SIGNALING,RESIZING"

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

const char *slurm_this_node(void) {
    const char *name = variable("SLURMD_NODENAME");
    return *variable("SLURM_JOB_ID") && is_plain_name(name, LONGEST_HOST_NAME) ? name : nullptr;
}

/* Returns what a command printed, or nullptr. The user's filters for squeue would hide the job. */
static char *ask(char *const *words, struct problem *problem) {
    struct words settings = {};
    for (char **setting = environ; *setting; setting++)
        if (starts_with(*setting, "SQUEUE_"))
            words_add(&settings, "%.*s", (int)strcspn(*setting, "="), *setting);
    int status;
    char *answer = process_capture(words, settings.at, ANSWER_SECONDS, &status);
    words_free(&settings);
    if (!status)
        return answer;
    free(answer);
    problem_set(problem, "%s ended with status %d", *words, status);
    return nullptr;
}

static bool expand(const char *list, struct words *names, struct problem *problem) {
    char *answer = ask((char *[]){"scontrol", "show", "hostnames", (char *)list, nullptr}, problem);
    bool good = answer;
    for (char *rest = answer, *name; good && (name = strsep(&rest, "\n")) && *name;) {
        good = is_plain_name(name, LONGEST_HOST_NAME) && names->count < MOST_HOSTS;
        words_add(names, "%s", name);
    }
    if (answer && !(good && names->count))
        good = problem_set(problem, "'%.80s' is no list of 1 to %d nodes", list, MOST_HOSTS);
    free(answer);
    return good;
}

static size_t position_of(const struct words *names, const char *name) {
    size_t at = 0;
    while (at < names->count && strcasecmp(names->at[at], name) != 0)
        at++;
    return at;
}

size_t slurm_find_node(const struct allocation *allocation, const char *name) {
    const size_t at = position_of(&allocation->nodes, name);
    return at < allocation->nodes.count && allocation->slots[at] ? at : allocation->nodes.count;
}

/* The answer for an array or a heterogeneous job has a line for each of its parts. */
static bool take_own_line(struct allocation *allocation, char *answer, struct words *held,
                          struct problem *problem) {
    for (char *line; (line = strsep(&answer, "\n"));) {
        const char *number = strsep(&line, " "), *id = strsep(&line, " "),
                   *batch_host = strsep(&line, " ");
        if (!line || strtoll(number, nullptr, 10) != allocation->number)
            continue;
        free(allocation->id);
        free(allocation->batch_host);
        allocation->id = formatted("%s", id);
        allocation->batch_host = formatted("%s", batch_host);
        return expand(line, held, problem);
    }
    return problem_set(problem, "it isn't running");
}

static bool ask_what_is_held(struct allocation *allocation, struct words *held,
                             struct problem *problem) {
    char *jobs = formatted("--jobs=%lld", allocation->number);
    char *answer = ask((char *[]){"squeue", "--noheader", "--all", RUNNING_STATES,
                                  "--format=%A %i %B %N", jobs, nullptr},
                       problem);
    const bool good = answer && take_own_line(allocation, answer, held, problem);
    free(answer);
    free(jobs);
    return good;
}

/* The tasks are those of a step when inside one, and Slurm's script for a resized job unsets them.
 */
static bool read_slots(struct allocation *allocation, struct problem *problem) {
    const size_t nodes = allocation->nodes.count;
    int *slots = allocation->slots = must(calloc(nodes + 1, sizeof *slots)), each;
    if (slurm_read_counts(variable("SLURM_TASKS_PER_NODE"), slots, nodes))
        return true;
    if (!slurm_read_counts(variable("SLURM_JOB_CPUS_PER_NODE"), slots, nodes))
        return problem_set(problem,
                           "neither SLURM_TASKS_PER_NODE nor SLURM_JOB_CPUS_PER_NODE has a number "
                           "for each of the %zu in SLURM_JOB_NODELIST",
                           nodes);
    if (slurm_read_counts(variable("SLURM_CPUS_PER_TASK"), &each, 1))
        for (size_t i = 0; i < nodes; i++)
            slots[i] = slots[i] > each ? slots[i] / each : 1;
    return true;
}

static bool read_allocation(struct allocation *allocation, struct problem *problem) {
    const char *list = variable("SLURM_JOB_NODELIST");
    struct words held = {};
    const bool good = (*list || problem_set(problem, "SLURM_JOB_NODELIST is not set")) &&
                      ask_what_is_held(allocation, &held, problem) &&
                      expand(list, &allocation->nodes, problem) && read_slots(allocation, problem);
    for (size_t i = 0; good && i < allocation->nodes.count; i++)
        if (position_of(&held, allocation->nodes.at[i]) == held.count)
            allocation->slots[i] = 0;
    words_free(&held);
    return good;
}

bool slurm_find(struct allocation *allocation, struct problem *problem) {
    char *number = formatted("%s", variable("SLURM_JOB_ID"));
    struct problem why;
    const bool good =
        !*number || (read_whole("SLURM_JOB_ID", number, 1, UINT_MAX, &allocation->number, &why) &&
                     read_allocation(allocation, &why));
    if (!good)
        problem_set(problem,
                    "cannot use Slurm job %.20s: %.800s; unset SLURM_JOB_ID to run without Slurm",
                    number, why.text);
    free(number);
    return good;
}

/* Slurm refuses a list that has a node which has failed meanwhile. */
bool slurm_shrink(struct allocation *allocation, struct problem *problem) {
    struct words held = {};
    bool good = ask_what_is_held(allocation, &held, problem);
    char *list = nullptr;
    size_t size, kept = 0;
    FILE *stream = must(open_memstream(&list, &size));
    for (size_t i = 0; i < held.count; i++) {
        const size_t at = position_of(&allocation->nodes, held.at[i]);
        if (at == allocation->nodes.count || allocation->slots[at])
            fprintf(stream, "%s%s", kept++ ? "," : "NodeList=", held.at[i]);
    }
    fclose(stream);
    if (good && kept < held.count) {
        char *job = formatted("JobId=%s", allocation->id);
        char *answer = ask((char *[]){"scontrol", "update", job, list, nullptr}, problem);
        good = answer;
        free(answer);
        free(job);
    }
    free(list);
    words_free(&held);
    return good;
}
