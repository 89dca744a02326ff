/* `tern run`: checks what it was given and claims the job's name. job.c does the rest. */
#include "tools/command.h"
#include "tools/job/process.h"
#include "tools/run/job.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Otherwise a socket would take a missing one's number, and the ranks would print into it. */
static void fill_standard_descriptors(void) {
    int null;
    while ((null = open("/dev/null", O_RDWR)) >= 0 && null <= STDERR_FILENO)
        continue;
    if (null >= 0)
        close(null);
}

static bool check_utf8(const char *path, struct problem *problem) {
    json_t *string = json_string(path);
    const bool good = string;
    json_decref(string);
    return good || problem_set(problem, "the path %s must be UTF-8", path);
}

static bool prepare(struct job *job, struct problem *problem) {
    const struct run_options *options = &job->options;
    if (options->allocation.number && !options->rsh)
        job->launcher.allocation = &options->allocation;
    job->store = absolute_path(options->store ? options->store : "");
    job->tool = realpath("/proc/self/exe", nullptr);
    if (!job->tool)
        return problem_set(problem, "cannot find the tern command itself: %s", strerror(errno));
    return check_utf8(job->store, problem) &&
           program_open(&job->program, options->command, problem) &&
           check_utf8(job->program.path, problem) &&
           launcher_find(&job->launcher, field_text(job->program.identity, "mpi"),
                         field_text(job->program.identity, "library"), options->launcher,
                         problem) &&
           (options->hosts == 1 || launcher_find_rsh(&job->launcher, options->rsh, problem));
}

static int catch_signals(void) {
    static const int caught[] = {SIGCHLD, SIGTERM, SIGINT, SIGUSR1, SIGUSR2, SIGTSTP};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof caught / sizeof *caught; i++)
        sigaddset(&set, caught[i]);
    struct sigaction hangup;
    if (!sigaction(SIGHUP, nullptr, &hangup) && hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaddset(&set, SIGHUP);
    signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_BLOCK, &set, nullptr);
    return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

/* The token keeps apart jobs of one name that were started on different hosts. The supervisor
 * holds the lock too, so that the store outlasts its own host's agent. */
static bool claim_folder(struct job *job, struct problem *problem) {
    uint64_t token;
    if (getrandom(&token, sizeof token, 0) < 0)
        return problem_set(problem, "cannot get random bytes: %s", strerror(errno));
    char *name = formatted(".%012" PRIx64, token >> 16);
    job->folder = home_path(name);
    job->folder_lock = home_claim(name, false, problem);
    job->script =
        program_script(&job->program, job->options.command, job->options.job, job->folder);
    free(name);
    return job->folder_lock >= 0;
}

int run_main(int argc, char **argv) {
    static struct job job; /* large, and all that it holds lasts as long as the process */
    struct problem problem;
    job.folder_lock = -1;
    if (!options_parse(&job.options, argc, argv, &problem))
        return command_fail(EXIT_USAGE, "%s", problem.text);
    if (job.options.help) {
        options_print_help();
        return EXIT_SUCCESS;
    }
    fill_standard_descriptors();
    signal(SIGCHLD, SIG_DFL);
    if (!slurm_find(&job.options.allocation, &problem))
        return command_fail(EXIT_FAILURE, "%s", problem.text);
    if (!options_place(&job.options, &problem))
        return command_fail(EXIT_USAGE, "%s", problem.text);
    if (job.options.hosts > 1)
        raise_descriptor_limit();
    if (!prepare(&job, &problem))
        return command_fail(EXIT_FAILURE, "%s", problem.text);
    const int signals = catch_signals();
    if (signals < 0)
        return command_fail(EXIT_FAILURE, "cannot catch signals: %s", strerror(errno));
    if (!server_open(&job.server, job.options.job,
                     policy_ranks(job.options.shares, job.options.hosts), &problem))
        return command_fail(EXIT_FAILURE, "%s", problem.text);
    const int status = claim_folder(&job, &problem)
                           ? job_supervise(&job, signals)
                           : command_fail(EXIT_FAILURE, "%s", problem.text);
    if (job.folder_lock >= 0)
        home_release(base_name(job.folder), job.folder_lock);
    clients_close(&job, status);
    return status;
}
