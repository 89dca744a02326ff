/* `tern sched run`: checks what it was given and claims the queue's name. queue.c does the rest. */
#include "tools/command.h"
#include "tools/job/process.h"
#include "tools/option.h"
#include "tools/run/slurm.h"
#include "tools/sched/core/lines.h"
#include "tools/sched/core/options.h"
#include "tools/sched/queue.h"
#include "tools/sched/verbs.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { QUEUE = 256, CORES, HOSTS, STAY, OUTPUT, POWER_CAP, GRACE, NO_BACKFILL, RSH, NO_STANDBY };
enum { MOST_WATTS = 100000000 };

static const struct option known[] = {
    {"queue", required_argument, nullptr, QUEUE},
    {"cores", required_argument, nullptr, CORES},
    {"hosts", required_argument, nullptr, HOSTS},
    {"stay", no_argument, nullptr, STAY},
    {"output", required_argument, nullptr, OUTPUT},
    {"power-cap", required_argument, nullptr, POWER_CAP},
    {"grace", required_argument, nullptr, GRACE},
    {"no-backfill", no_argument, nullptr, NO_BACKFILL},
    {"rsh", required_argument, nullptr, RSH},
    {"no-standby", no_argument, nullptr, NO_STANDBY},
    {"help", no_argument, nullptr, 'h'},
    {0},
};

static bool use_host(struct machine *machine, const char *name, int cores,
                     struct problem *problem) {
    char *list = formatted("%s:%d", name, cores);
    const bool good = machine_add(machine, list, problem);
    free(list);
    return good;
}

static bool take_machine(struct machine *machine, int option, struct problem *problem) {
    int cores;
    if (machine->count)
        return problem_set(problem, "give one --cores or one --hosts");
    return option == HOSTS ? machine_add(machine, optarg, problem)
                           : read_count("--cores", optarg, MOST_NODE_CORES, &cores, problem) &&
                                 use_host(machine, "localhost", cores, problem);
}

static bool take(struct queue *queue, int option, struct problem *problem) {
    double watts;
    switch (option) {
    case QUEUE:
        queue->name = optarg;
        return queue_check_name(optarg, problem);
    case CORES:
    case HOSTS:
        return take_machine(&queue->machine, option, problem);
    case STAY:
        return queue->stay = true;
    case OUTPUT:
        queue->output = optarg;
        return true;
    case POWER_CAP:
        if (!read_between("--power-cap", optarg, 1, MOST_WATTS, &watts, problem))
            return false;
        queue->budget = (milliwatts)(watts * MILLIWATTS_A_WATT);
        return true;
    case GRACE:
        return read_duration("--grace", optarg, &queue->grace, problem);
    case NO_BACKFILL:
        queue->backfill = false;
        return true;
    case RSH: {
        char *found = process_find(optarg); /* jobs start in other directories */
        if (found)
            words_add(&queue->run_options, "--rsh=%s", found);
        free(found);
        return found || problem_set(problem, "there is no program '%.200s' for --rsh", optarg);
    }
    case NO_STANDBY:
        words_add(&queue->run_options, "--no-standby");
        return true;
    default:
        return false;
    }
}

static bool find_machine(struct machine *machine, struct problem *problem) {
    static struct allocation allocation;
    if (!slurm_find(&allocation, problem))
        return false;
    for (size_t i = 0; i < allocation.nodes.count; i++)
        if (allocation.slots[i] &&
            !use_host(machine, allocation.nodes.at[i], allocation.slots[i], problem))
            return false;
    if (machine->count)
        return true;
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return problem_set(problem, "cannot count this host's processors; give --cores");
    return use_host(machine, "localhost", CPU_COUNT(&allowed), problem);
}

static bool read_jobs(struct queue *queue, const char *path, struct problem *problem) {
    struct lines lines;
    if (!lines_open(&lines, path, problem))
        return false;
    char *here = get_current_dir_name();
    if (!here)
        lines.failed = !problem_set(problem, "cannot find the directory: %s", strerror(errno));
    for (const char *line; (line = lines_next(&lines, problem));) {
        struct words words = {};
        words_add(&words, "job");
        if (!spec_split(line, &words, problem) ||
            (words.count > 1 && !task_submit(queue, &words, here, problem)))
            lines_blame(&lines, problem);
        words_free(&words);
    }
    free(here);
    return lines_close(&lines) &&
           (queue->task_count || queue->stay ||
            problem_set(problem, "%s has no jobs; --stay waits for submissions", path));
}

static bool prepare(struct queue *queue, const char *path, struct problem *problem) {
    queue->stay |= !path;
    queue->tool = realpath("/proc/self/exe", nullptr);
    if (!queue->tool)
        return problem_set(problem, "cannot find the tern command itself: %s", strerror(errno));
    if ((!queue->machine.count && !find_machine(&queue->machine, problem)) ||
        (path && !read_jobs(queue, path, problem)))
        return false;
    if (!queue->output)
        return true;
    char *inside = formatted("%s/.", queue->output);
    const bool usable =
        (!mkdir(queue->output, 0777) || errno == EEXIST) && !access(inside, W_OK | X_OK);
    if (!usable)
        problem_set(problem, "cannot write in %s: %s", queue->output, strerror(errno));
    free(inside);
    return usable;
}

static int catch_signals(void) {
    sigset_t set;
    struct sigaction hangup;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    if (!sigaction(SIGHUP, nullptr, &hangup) && hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaddset(&set, SIGHUP);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGINT, SIG_DFL); /* or a job that has only just started would ignore it */
    signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_BLOCK, &set, nullptr);
    return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

static int claim_and_serve(struct queue *queue) {
    struct problem problem;
    const int signals = catch_signals();
    if (signals < 0)
        return command_fail(EXIT_FAILURE, "cannot catch signals: %s", strerror(errno));
    queue->folder = queue_folder(queue->name);
    if (!server_open(&queue->server, queue->folder, 0, &problem)) {
        if (errno == EWOULDBLOCK)
            problem_set(&problem, "a queue named %s is already running; name this one with --queue",
                        queue->name);
        return command_fail(EXIT_FAILURE, "%s", problem.text);
    }
    /* So that the queue can outlast whatever a killed job leaves. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    raise_descriptor_limit();
    printf("queue %s has %d cores\n", queue->name, machine_cores(&queue->machine));
    fflush(stdout);
    const int status = queue_serve(queue, signals);
    server_close(&queue->server, status);
    return status;
}

int sched_run(int argc, char **argv) {
    static struct queue queue; /* large, and all that it holds lasts as long as the process */
    struct problem problem;
    queue.name = DEFAULT_QUEUE;
    queue.grace = GRACE_SECONDS;
    queue.backfill = true;
    for (int option;
         (option = option_next("sched", argc, argv, ":h", known, &problem)) != NO_MORE_OPTIONS;) {
        if (option == 'h')
            return sched_help();
        if (!take(&queue, option, &problem))
            return command_fail(EXIT_USAGE, "%s", problem.text);
    }
    if (argc - optind > 1)
        return command_fail(EXIT_USAGE, "sched run takes one job file; see tern sched --help");
    if (!prepare(&queue, argv[optind], &problem))
        return command_fail(EXIT_FAILURE, "%s", problem.text);
    return claim_and_serve(&queue);
}
