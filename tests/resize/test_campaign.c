/* Random resizes, masks and drains, mixed with kills, must leave each app's answer as it was.
 *
 * SEED fixes the choices; the moments are the machine's. With CHANGES set, each test goes on
 * through all apps until that many changes are done, and otherwise the two share them. LOG names a
 * file for the counts. A test has 2 minutes, so a long campaign is several seeds. */
#include "../campaign/plan.h"
#include "checks.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RANKS = 5, LONGEST_LULL_MICROSECONDS = 250000, MOST_JOBS = 200 };
enum kind { MASK, RESIZE, DRAIN, KILL, KINDS };

static const char *const HOSTS[] = {HOST_1, HOST_2, HOST_3};

static struct {
    uint64_t random;
    bool on_hosts;
    long done[KINDS];
} campaign;

static long setting(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, nullptr, 10) : otherwise;
}

static size_t below(size_t limit) {
    return draw(&campaign.random, limit);
}

static const char *some_mask(size_t ranks) {
    const size_t bits = 1 + below(((size_t)1 << ranks) - 1);
    const char *mask = "";
    for (size_t rank = 0; rank < ranks; rank++)
        mask = text_of("%s%zu", mask, bits >> rank & 1);
    return text_of("\"mask\":\"%s\"", mask);
}

static const char *some_size(void) {
    const size_t bits = below(3) ? 7 : 1 + below(7);
    const char *hosts = "";
    for (size_t i = 0; i < 3; i++)
        hosts = bits >> i & 1 ? text_of("%s%s,", hosts, HOSTS[i]) : hosts;
    return text_of("\"ranks\":%zu%s", 1 + below(MOST_RANKS),
                   campaign.on_hosts ? text_of(",\"hosts\":\"%s\"", hosts) : "");
}

static const char *host_of(const struct job *job, size_t rank) {
    return json_string_value(json_object_get(job_item(job, "ranks", rank), "host"));
}

static bool is_running(struct job *job) {
    for (int polls = 0; !process_has_ended(job->pid); job_pause(job, &polls, "a running job"))
        if (job_status(job) && !strcmp(job_text(job, "state"), "running"))
            return true;
    return false;
}

/* The victim may be of the old generation or of the new. */
static void kill_a_rank(struct job *job) {
    usleep((useconds_t)below(1 + below(LONGEST_LULL_MICROSECONDS)));
    const size_t ranks =
        job_status(job) ? json_array_size(json_object_get(job->status, "ranks")) : 0;
    if (ranks)
        job_signal(job, "ranks", below(ranks), SIGKILL);
}

static void make_a_change(struct job *job) {
    const size_t ranks = (size_t)job_number(job, "size");
    const char *host = host_of(job, below(ranks));
    const enum kind kind =
        (enum kind)below(campaign.on_hosts && ranks_on(job, host) < (int)ranks ? KILL : DRAIN);
    const int request = kind == MASK ? job_request(job, "mask", some_mask(ranks))
                        : kind == RESIZE
                            ? job_request(job, "resize", some_size())
                            : job_request(job, "drain", text_of("\"host\":\"%s\"", host));
    if (!below(3))
        kill_a_rank(job);
    const char *answer = answer_on(request);
    if (strstr(answer, "\"done\""))
        campaign.done[kind]++;
    else if (*answer && !strstr(answer, "ended first"))
        fail_msg("%s%s", answer, read_text(job->err));
}

static const struct outcome *run_changed(enum app_name app) {
    static const char *const intervals[] = {"0.01", "0.1", "auto"};
    static const char *const strategies[] = {"none", "greedy", "diffuse", "auto"};
    const char *command[16] = {};
    size_t count = 0;
    for (const char *const *word = app_commands[app]; *word; word++)
        command[count++] = *word;
    command[count++] = text_of("--tern-checkpoint=%s", intervals[below(3)]);
    command[count] = text_of("--tern-lb=%s", strategies[below(4)]);
    struct job *job =
        START(.ranks = 3, .command = command,
              .env =
                  campaign.on_hosts ? nullptr : LIST("OMPI_MCA_btl=self,vader", "UCX_TLS=self,sm"),
              .options =
                  campaign.on_hosts ? LIST("--hosts", (HOST_1 "," HOST_2 "," HOST_3)) : nullptr);
    while (is_running(job))
        make_a_change(job);
    const struct outcome *outcome = job_finish(job);
    for (const char *at = outcome->err; (at = strstr(at, " died; ")); at++)
        campaign.done[KILL]++;
    return outcome;
}

static void check_app(enum app_name app) {
    static const char *checksums[APPS], *series[APPS];
    if (!checksums[app]) {
        checksums[app] = printed_value(
            RUN(.program = app_commands[app][0], .args = app_commands[app] + 1, .ranks = 2),
            "checksum: ");
        series[app] = app <= AMR ? read_text("series") : nullptr;
    }
    unlink("series");
    const struct outcome *outcome = run_changed(app);
    assert_succeeded(outcome);
    assert_printed(outcome, "verified: yes");
    check_outcome(outcome, !strcmp(printed_value(outcome, "checksum: "), checksums[app]),
                  "checksum: %s", checksums[app]);
    assert_outcome(outcome, !series[app] || !strcmp(read_text("series"), series[app]));
    assert_outcome(outcome, !strstr(outcome->err, "crashed"));
}

static void run_campaign(const enum app_name *apps, size_t count) {
    const long wanted = setting("CHANGES", 0), *done = campaign.done;
    campaign.random = (uint64_t)setting("SEED", 1);
    assert_int_equal(chdir(scratch_folder()), 0);
    for (size_t job = 0;
         job < (wanted ? APPS : count) || done[MASK] + done[RESIZE] + done[DRAIN] < wanted + 1;
         job++) {
        assert_true(job < MOST_JOBS);
        check_app(wanted ? (enum app_name)(job % APPS) : apps[job % count]);
    }
    FILE *log = getenv("LOG") ? fopen(getenv("LOG"), "a") : nullptr;
    fprintf(log ? log : stdout, "on %s: %ld masks, %ld resizes, %ld drains and %ld kills\n",
            campaign.on_hosts ? "three hosts" : "one host", done[MASK], done[RESIZE], done[DRAIN],
            done[KILL]);
    if (log)
        fclose(log);
}

static void on_one_host(void **) {
    run_campaign((const enum app_name[]){AMR, QUEENS, MESH}, 3);
}

static void on_three_hosts(void **) {
    campaign.on_hosts = true;
    run_campaign((const enum app_name[]){PIC, STENCIL}, 2);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {JOB_TEST(on_one_host), JOB_TEST(on_three_hosts)};
    return job_test_on_hosts(argc, argv, tests, sizeof tests / sizeof *tests);
}
