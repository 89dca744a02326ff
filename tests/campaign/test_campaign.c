/* The fault campaign: test-campaign [SEED [FAULTS]]
 *
 * Runs the apps under tern run and harms them, until that many faults, and one of each kind, have
 * hit a live job. Each job must end as an undisturbed run does, and leave nothing behind. The seed
 * fixes the choices; the moments at which faults land are the machine's. */
#include "plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_IDLE_JOBS = 8 };

static uint64_t seed = 1;
static size_t wanted = FAULTS;

static struct {
    uint64_t random;
    size_t hits[FAULTS], app_hits[APPS], app_jobs[APPS], all_hits, jobs;
    const char *checksums[APPS], *series[APPS];
} campaign;

/* Faults that need hosts, or a job each, are slow, and get a smaller share. */
static size_t rarity(enum fault fault) {
    return fault >= FILL_SHARED_MEMORY ? 4 : fault >= LOSE_HOST ? 2 : 1;
}

static enum fault least_hit(const size_t hits[FAULTS], enum fault end, enum fault barred) {
    const size_t first = draw(&campaign.random, end);
    enum fault least = FAULTS;
    for (size_t i = 0; i < end; i++) {
        const enum fault fault = (enum fault)((first + i) % end);
        if (fault != barred &&
            (least == FAULTS || hits[fault] * rarity(fault) < hits[least] * rarity(least)))
            least = fault;
    }
    return least;
}

static enum app_name least_of(const size_t counts[APPS], enum app_name end) {
    enum app_name least = (enum app_name)draw(&campaign.random, end);
    for (enum app_name app = PIC; app < end; app++)
        least = counts[app] < counts[least] ? app : least;
    return least;
}

/* Leads with the fault that is furthest behind, and fills up with those that go with it. */
static struct plan next_plan(void) {
    const enum fault lead = least_hit(campaign.hits, FAULTS, FAULTS);
    const bool on_hosts = lead == LOSE_HOST || lead == LOSE_SECOND_HOST;
    /* Only the first two apps' state grows, which is what finds memory full. */
    const enum app_name apps = lead == FILL_SHARED_MEMORY  ? STENCIL
                               : lead == KILL_IN_BALANCING ? QUEENS
                                                           : APPS;
    struct plan plan = {.seed = draw(&campaign.random, UINT32_MAX),
                        .app = least_of(campaign.app_jobs, apps)};
    plan.faults[plan.count++] = on_hosts ? LOSE_HOST : lead;
    if (on_hosts)
        plan.faults[plan.count++] = LOSE_SECOND_HOST;
    /* A long campaign has time for some other faults while there are three hosts. */
    const size_t count = lead >= FILL_SHARED_MEMORY ? 1
                         : !on_hosts                ? MOST_FAULTS
                         : campaign.hits[lead]      ? 4
                                                    : 2;
    size_t planned[FAULTS];
    memcpy(planned, campaign.hits, sizeof planned);
    for (planned[lead]++; plan.count < count; plan.count++) {
        const enum fault fault = least_hit(planned, on_hosts ? CORRUPT_OWN_COPY : LOSE_HOST,
                                           plan.app == QUEENS ? KILL_IN_BALANCING : FAULTS);
        const size_t at = on_hosts ? plan.count - 2 : plan.count;
        memmove(&plan.faults[at + 1], &plan.faults[at], (plan.count - at) * sizeof fault);
        plan.faults[at] = fault;
        planned[fault]++;
    }
    return plan;
}

static void run_undisturbed(enum app_name app) {
    const struct outcome *o =
        RUN(.program = app_commands[app][0], .args = app_commands[app] + 1, .ranks = 2);
    assert_succeeded(o);
    campaign.checksums[app] = printed_value(o, "checksum: ");
    campaign.series[app] = app <= AMR ? read_text("series") : nullptr;
    unlink("series");
}

static void check_answer(const struct outcome *o, enum app_name app) {
    if (count_lines_starting(o->out, "refused"))
        return;
    const char *checksum = printed_value(o, "checksum: ");
    const char *series = campaign.series[app] ? read_text("series") : nullptr;
    check_outcome(o, !strcmp(checksum, campaign.checksums[app]), "checksum: %s",
                  campaign.checksums[app]);
    check_outcome(o, !series || !strcmp(series, campaign.series[app]), "the same series");
}

static void run_job(const struct plan *plan) {
    assert_int_equal(chdir(scratch_folder()), 0);
    if (!campaign.checksums[plan->app])
        run_undisturbed(plan->app);
    const char *const *on_hosts = LIST("network", (BIN_DIR "/campaign-job"), plan_text(plan));
    const bool needs_hosts = plan_has(plan, LOSE_HOST);
    const struct outcome *o =
        RUN(.program = needs_hosts ? SOURCE_DIR "/tests/support/isolate" : on_hosts[1],
            .args = needs_hosts ? on_hosts : on_hosts + 2, .seconds = 240,
            .shm_size = plan_has(plan, FILL_SHARED_MEMORY) ? "64m" : "512m");
    assert_succeeded(o);
    check_answer(o, plan->app);
    size_t all = 0;
    for (enum fault fault = 0; fault < FAULTS; fault++) {
        const size_t hits =
            (size_t)count_lines_starting(o->out, text_of("hit: %s\n", fault_names[fault]));
        campaign.hits[fault] += hits;
        all += hits;
    }
    /* A job that has to fail shows nothing about its app. */
    if (!plan_has(plan, LOSE_COPIES)) {
        campaign.app_hits[plan->app] += all;
        campaign.app_jobs[plan->app]++;
    }
    campaign.all_hits += all;
    print_message("job %zu, %s, plan %s: %zu hit, %zu so far\n", ++campaign.jobs,
                  app_commands[plan->app][0], plan_text(plan), all, campaign.all_hits);
}

static bool is_done(void) {
    return campaign.all_hits >= wanted && campaign.app_hits[least_of(campaign.app_hits, APPS)] &&
           campaign.hits[least_hit(campaign.hits, FAULTS, FAULTS)];
}

static void no_job_is_lost(void **) {
    campaign.random = seed;
    for (size_t idle = 0; !is_done();) {
        const struct plan plan = next_plan();
        const enum fault lead = plan_has(&plan, LOSE_HOST) ? LOSE_SECOND_HOST : plan.faults[0];
        const size_t before = campaign.hits[lead];
        run_job(&plan);
        idle = campaign.hits[lead] > before ? 0 : idle + 1;
        if (idle == MOST_IDLE_JOBS)
            fail_msg("job after job ends before this can hit it: %s", fault_names[lead]);
    }
    for (enum fault fault = 0; fault < FAULTS; fault++)
        print_message("%6zu  %s\n", campaign.hits[fault], fault_names[fault]);
    for (enum app_name app = PIC; app < APPS; app++)
        print_message("%6zu  in %s\n", campaign.app_hits[app], app_commands[app][0]);
    print_message("%6zu  faults in %zu jobs, and no wrong answer\n", campaign.all_hits,
                  campaign.jobs);
}

static bool read_number(const char *text, uint64_t *number) {
    char *end;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end;
}

int main(int argc, char **argv) {
    if (argc > 3 || (argc > 1 && !read_number(argv[1], &seed)) ||
        (argc > 2 && !read_number(argv[2], &wanted))) {
        fputs("usage: test-campaign [SEED [FAULTS]]\n", stderr);
        return 2;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_job_is_lost)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
