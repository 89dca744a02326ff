#include "supervised.h"

#include "internal.h"
#include "status.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_WORDS = 64, PAUSE_MICROSECONDS = 10000, MOST_POLLS = 3000 };

static struct job current;
static bool on_hosts;

static void add(const char **words, size_t *count, const char *const *more) {
    for (; more && *more; more++) {
        assert_true(*count < MOST_WORDS);
        words[(*count)++] = *more;
    }
}

/* tern run must do without the settings that other tests give Open MPI. */
static void set_job_environment(const struct job_plan *plan) {
    set_environment(&(struct launch){.three_hosts = on_hosts},
                    on_hosts ? text_of("%s", getenv("TMPDIR")) : scratch_folder());
    const char *const *spared =
        LIST("OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM",
             "OMPI_MCA_rmaps_base_oversubscribe", "PRTE_MCA_rmaps_default_mapping_policy",
             "OMPI_MCA_hwloc_base_binding_policy", "UCX_ERROR_SIGNALS");
    for (; *spared && !plan->unsupervised; spared++)
        unsetenv(*spared);
    if (on_hosts)
        setenv("HYDRA_IFACE", "bridge0", 1);
    for (const char *const *setting = plan->env; setting && *setting; setting++)
        putenv(keep(strdup(*setting)));
}

[[noreturn]] static void become_job(const struct job_plan *plan, const char *const *words) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGHUP, SIG_DFL);
    if (dup2(open(current.out, O_WRONLY | O_APPEND | O_CLOEXEC), STDOUT_FILENO) >= 0 &&
        dup2(open(current.err, O_WRONLY | O_APPEND | O_CLOEXEC), STDERR_FILENO) >= 0) {
        set_job_environment(plan);
        execv(plan->unsupervised ? MPIEXEC : TERN, (char *const *)words);
    }
    _exit(EXIT_FAILURE);
}

struct job *job_start(const struct job_plan *plan) {
    static int started;
    assert_int_equal(current.pid, 0);
    json_decref(current.status);
    /* Process ids repeat between namespaces, and scratch folders' names don't. */
    const char *name = text_of("%s-%d", strrchr(scratch_folder(), '/') + 1, started++);
    current = (struct job){.unsupervised = plan->unsupervised,
                           .name = plan->name ? plan->name : name,
                           .command = "",
                           .out = plan->out ? plan->out : scratch_file("out", ""),
                           .err = scratch_file("err", "")};
    const char *words[MOST_WORDS + 1] = {}, *program = *plan->command;
    size_t count = 0;
    add(words, &count, plan->unsupervised ? LIST(MPIEXEC) : LIST("tern", "run"));
    add(words, &count, LIST("-n", text_of("%d", plan->ranks)));
    add(words, &count, plan->name || plan->unsupervised ? nullptr : LIST("--job", name));
    add(words, &count, on_hosts ? LIST("--rsh", host_rsh()) : nullptr);
    add(words, &count, plan->options);
    add(words, &count, LIST(strchr(program, '/') ? program : text_of(BIN_DIR "/%s", program)));
    add(words, &count, plan->command + 1);
    add(words, &count, plan->unsupervised ? LIST("--tern-job", current.name) : nullptr);
    for (size_t i = 0; i < count; i++)
        current.command = text_of("%s %s", current.command, words[i]);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that whatever the job leaves running is seen here */
    current.pid = fork();
    assert_true(current.pid >= 0);
    if (!current.pid)
        become_job(plan, words);
    return &current;
}

const struct outcome *job_command(const struct job *job, const char *verb,
                                  const char *const *words) {
    const char *all[MOST_WORDS + 1] = {verb, job->name};
    size_t count = 2;
    add(all, &count, words);
    return RUN(.program = TERN, .args = all);
}

const json_t *job_status(struct job *job) {
    json_t *status = json_loads(job_command(job, "status", LIST("--json"))->out, 0, nullptr);
    if (status) {
        json_decref(job->status);
        job->status = status;
    }
    return status;
}

long long job_number(const struct job *job, const char *field) {
    const json_t *value = json_object_get(job->status, field);
    assert_non_null(value);
    return json_is_true(value) ? 1 : json_integer_value(value);
}

const char *job_text(const struct job *job, const char *field) {
    const char *text = json_string_value(json_object_get(job->status, field));
    return text ? text : "";
}

const json_t *job_item(const struct job *job, const char *list, size_t index) {
    return json_array_get(json_object_get(job->status, list), index);
}

pid_t job_pid(const struct job *job, const char *list, size_t index) {
    const char *field = strcmp(list, "hosts") != 0 ? "pid" : "agent";
    const pid_t pid = (pid_t)json_integer_value(json_object_get(job_item(job, list, index), field));
    assert_true(pid > 1);
    return pid;
}

void job_signal(const struct job *job, const char *list, size_t index, int signal_number) {
    kill(job_pid(job, list, index), signal_number);
}

static struct outcome outcome_of(const struct job *job, int status) {
    struct stat about;
    const bool is_file = !stat(job->out, &about) && S_ISREG(about.st_mode);
    return (struct outcome){.command = job->command,
                            .out = is_file ? read_text(job->out) : "",
                            .err = read_text(job->err),
                            .status = status,
                            .ranks = 1,
                            .rank_status = {status}};
}

void job_pause(const struct job *job, int *polls, const char *awaited) {
    if (++*polls > MOST_POLLS) {
        const struct outcome outcome = outcome_of(job, -1);
        check_outcome(&outcome, false, "in time: %s; its state was \"%s\"", awaited,
                      job_text(job, "state"));
    }
    usleep(PAUSE_MICROSECONDS);
}

void job_await(struct job *job, const char *field, long long least) {
    for (int polls = 0; !job_status(job) || job_number(job, field) < least;) {
        polls += process_has_ended(job->pid) ? MOST_POLLS : 0;
        job_pause(job, &polls, text_of("%s at least %lld", field, least));
    }
}

void job_await_text(const struct job *job, const char *on_standard_error) {
    for (int polls = 0; !strstr(read_text(job->err), on_standard_error);)
        job_pause(job, &polls, on_standard_error);
}

void job_await_ready(struct job *job) {
    job_await(job, "protected", 1);
    job_await(job, "standby_ready", 1);
}

/* On namespace hosts, their own first processes are among the children. */
static bool all_children_gone(void) {
    pid_t reaped;
    while ((reaped = waitpid(-1, nullptr, WNOHANG)) > 0)
        continue;
    return reaped < 0 || on_hosts;
}

const struct outcome *job_finish(struct job *job) {
    int status = 0;
    AWAIT(job, waitpid(job->pid, &status, WNOHANG) == job->pid);
    job->pid = 0;
    if (WIFSIGNALED(status) || job->unsupervised)
        AWAIT(job, all_children_gone());
    struct outcome *outcome = keep(malloc(sizeof *outcome));
    *outcome = outcome_of(job, shell_status(status));
    check_outcome(outcome, all_children_gone(), "no process left");
    check_outcome(outcome, !strstr(outcome->err, "Sanitizer"), "no report from a sanitizer");
    return outcome;
}

bool process_has_ended(pid_t pid) {
    char state = 'Z';
    FILE *file = fopen(text_of("/proc/%d/stat", pid), "r");
    if (file) {
        if (fscanf(file, "%*s (%*[^)]) %c", &state) != 1)
            state = 'Z';
        fclose(file);
    }
    return state == 'Z';
}

bool path_exists(const char *path) {
    return !faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW);
}

const char *job_home(const char *name) {
    return text_of("/dev/shm/tern-user-%u/%s", geteuid(), name);
}

int job_teardown(void **) {
    if (current.pid) {
        kill(current.pid, current.unsupervised ? SIGTERM : SIGKILL);
        job_finish(&current);
    }
    return 0;
}

const char *host_rsh(void) {
    return text_of("%s/enter-host", getenv("TMPDIR"));
}

bool host_is_clean(const char *host) {
    const char *pid = read_text(text_of("%s/%s", getenv("TMPDIR"), host));
    return !path_exists(text_of("/proc/%ld/root%s", strtol(pid, nullptr, 10), job_home("")));
}

static void run_inside(void **state) {
    const char *self = keep(realpath("/proc/self/exe", nullptr));
    RUN(.program = "/bin/true", .shm_size = "64k"); /* skips the test if need be */
    const char *words[MOST_WORDS + 1] = {};
    size_t count = 0;
    add(words, &count,
        LIST("unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child",
             geteuid() ? "--map-root-user" : nullptr));
    /* An ordinary user is root in there, and would meet the real root's jobs in /dev/shm. */
    const char *isolate = SOURCE_DIR "/tests/support/isolate";
    add(words, &count, LIST(isolate, "shm", "50%", isolate, "network", self, *state));
    assert_succeeded(RUN(.program = "/usr/bin/env", .args = words, .seconds = 120));
}

int job_test_on_hosts(int argc, char **argv, const struct CMUnitTest *tests, size_t count) {
    on_hosts = argc > 1;
    if (on_hosts) {
        cmocka_set_test_filter(argv[1]);
        return _cmocka_run_group_tests("inside", tests, count, nullptr, nullptr);
    }
    struct CMUnitTest *outer = keep(calloc(count, sizeof *outer));
    for (size_t i = 0; i < count; i++)
        outer[i] = (struct CMUnitTest){
            .name = tests[i].name, .test_func = run_inside, .initial_state = (void *)tests[i].name};
    return _cmocka_run_group_tests("hosts", outer, count, nullptr, nullptr);
}
