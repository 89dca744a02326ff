/* The policy, the placement on hosts, and the sharing of power. */
#include "support.h"
#include "tools/sched/core/budget.h"
#include "tools/sched/core/machine.h"
#include "tools/sched/core/plan.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_JOBS = 12, ROUNDS = 20000 };

static struct demand rigid(int size, double seconds) {
    return (struct demand){
        .least = size, .wanted = size, .greatest = size, .work = size * seconds, .efficiency = 1};
}

static struct demand ranging(enum kind kind, int least, int wanted, int greatest, double seconds) {
    struct demand job = rigid(wanted, seconds);
    job.kind = kind;
    job.least = least;
    job.greatest = greatest;
    return job;
}

static struct demand malleable(int least, int wanted, int greatest) {
    return ranging(MALLEABLE, least, wanted, greatest, 100);
}

static struct demand on(int size, double efficiency, struct demand job) {
    job.size = size;
    job.efficiency = efficiency;
    return job;
}

static struct demand running(int size, double seconds) {
    return on(size, 1, rigid(size, seconds));
}

static void decide(struct demand *jobs, size_t count, int cores, bool backfill) {
    struct demand *pointers[MOST_JOBS];
    for (size_t i = 0; i < count; i++)
        pointers[i] = &jobs[i];
    plan_decide(pointers, count, cores, backfill);
}

static const char *targets_of(struct demand *jobs, size_t count, int cores, bool backfill) {
    const char *text = "";
    decide(jobs, count, cores, backfill);
    for (size_t i = 0; i < count; i++)
        text = text_of("%s %d", text, jobs[i].target);
    return text + 1;
}

#define JOBS(...) \
    (struct demand[]){__VA_ARGS__}, sizeof((struct demand[]){__VA_ARGS__}) / sizeof(struct demand)
#define assert_plan(targets, cores, ...) \
    assert_string_equal(targets_of(JOBS(__VA_ARGS__), cores, true), targets)

static void backfilling_never_delays_the_first_in_line(void **) {
    assert_plan("6 0 2", 8, running(6, 100), rigid(8, 10), rigid(2, 100));
    assert_plan("6 0 0", 8, running(6, 100), rigid(8, 10), rigid(2, 101));
    /* One core is left over at the reservation, and only one job can have it. */
    assert_plan("6 0 1 0", 8, running(6, 100), rigid(7, 10), rigid(1, 999), rigid(1, 999));
    /* A malleable job has to end in time even at its least size. */
    assert_plan("6 0 0", 8, running(6, 150), rigid(8, 10), malleable(1, 2, 2));
    assert_plan("6 0 2", 8, running(6, 200), rigid(8, 10), malleable(1, 2, 2));
    assert_string_equal(targets_of(JOBS(running(6, 100), rigid(8, 10), rigid(2, 1)), 8, false),
                        "6 0 0");
}

static void jobs_without_estimates_cannot_starve_others(void **) {
    assert_plan("6 0 0 1", 8, running(6, INFINITY), rigid(8, 1), rigid(1, INFINITY), rigid(1, 5));
    assert_plan("6 0 1", 8, running(6, 10), rigid(7, 1), rigid(1, INFINITY));
}

static void the_least_efficient_job_shrinks_first(void **) {
    const struct demand job = malleable(1, 4, 4);
    assert_plan("4 2 2", 8, on(4, 0.9, job), on(4, 0.5, job), rigid(2, 1));
    assert_plan("2 4 2", 8, on(4, 0.5, job), on(4, 0.9, job), rigid(2, 1));
    assert_plan("1 2 5", 8, on(4, 0.5, job), on(4, 0.9, job), rigid(5, 1));
    /* But cores beyond the wanted ones go before any other. */
    assert_plan("2 4 2", 8, on(4, 0.9, malleable(1, 2, 4)), on(4, 0.5, job), rigid(2, 1));
}

static void nothing_shrinks_in_vain(void **) {
    assert_plan("8 0", 8, on(8, 0.5, malleable(2, 8, 8)), rigid(7, 1));
    struct demand stuck = on(4, 0.1, malleable(1, 4, 4));
    stuck.stuck = true;
    assert_plan("4 2 2", 8, stuck, on(4, 0.9, malleable(1, 4, 4)), rigid(2, 1));
}

static void the_most_efficient_job_grows_first(void **) {
    assert_plan("2 6", 8, on(2, 0.5, malleable(1, 8, 8)), on(2, 0.9, malleable(1, 8, 8)));
    assert_plan("4 4", 8, on(2, 0.5, malleable(1, 4, 8)), on(2, 0.9, malleable(1, 3, 8)));
}

static void an_arrival_gets_its_share(void **) {
    const struct demand job = malleable(1, 8, 8), moldable = ranging(MOLDABLE, 2, 8, 8, 100);
    assert_plan("8", 8, job);
    assert_plan("4 4", 8, on(8, 1, job), job);
    assert_plan("4 4", 8, job, job);
    assert_plan("8", 8, moldable);
    assert_plan("4 4", 8, on(8, 1, job), moldable);
    assert_plan("5 3", 8, running(5, 1), moldable);
    assert_plan("3", 8, on(3, 1, moldable));
    assert_plan("8 0", 8, on(8, 1, moldable), job);
}

static int up_to(unsigned short seed[3], int most) {
    return 1 + (int)(nrand48(seed) % most);
}

static struct demand any_job(unsigned short seed[3], int cores, int *idle) {
    const int greatest = up_to(seed, cores), wanted = up_to(seed, greatest);
    const enum kind kind = (enum kind)(up_to(seed, 3) - 1);
    const double seconds = up_to(seed, 5) == 1 ? INFINITY : (double)up_to(seed, 20);
    struct demand job = kind == RIGID
                            ? rigid(wanted, seconds)
                            : ranging(kind, up_to(seed, wanted), wanted, greatest, seconds);
    const int size = job.least - 1 + up_to(seed, job.greatest - job.least + 1);
    if (size <= *idle && up_to(seed, 2) == 1) {
        job = on(size, erand48(seed), job);
        job.stuck = up_to(seed, 8) == 1;
        *idle -= size;
    }
    return job;
}

/* The live scheduler plans again at every turn, so a plan that is carried out must stand. */
static void any_plan_fits_and_stands(void **) {
    unsigned short seed[3] = {7};
    for (int round = 0; round < ROUNDS; round++) {
        const int cores = up_to(seed, 24);
        const size_t count = (size_t)up_to(seed, MOST_JOBS);
        struct demand jobs[MOST_JOBS];
        int idle = cores, used = 0;
        bool could_grow = false;
        for (size_t i = 0; i < count; i++)
            jobs[i] = any_job(seed, cores, &idle);
        decide(jobs, count, cores, true);
        for (struct demand *job = jobs; job < jobs + count; job++) {
            const bool elastic = job->kind == MALLEABLE && !job->stuck;
            if (job->size || job->target)
                assert_in_range(job->target, job->least, job->greatest);
            if (job->size && !elastic)
                assert_int_equal(job->target, job->size);
            could_grow |= elastic && job->target && job->target < job->greatest;
            used += job->size = job->target;
        }
        assert_in_range(used, could_grow ? cores : 1, cores);
        decide(jobs, count, cores, false);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(jobs[i].target, jobs[i].size);
    }
}

static void assert_fit(struct machine *machine, int *placement, int size, const char *hosts) {
    assert_true(machine_fit(machine, placement, size));
    char *list = machine_list(machine, placement);
    assert_string_equal(list, hosts);
    free(list);
}

static void jobs_keep_to_few_hosts(void **) {
    struct machine machine = {};
    struct problem problem;
    char list[] = "a:8, b:2,c:4";
    int first[3] = {}, second[3] = {};
    assert_true(machine_add(&machine, list, &problem));
    assert_fit(&machine, first, 3, "c:3");
    assert_fit(&machine, first, 5, "b:1,c:4");
    assert_false(machine_fit(&machine, second, 10));
    assert_fit(&machine, second, 9, "a:8,b:1");
    assert_fit(&machine, second, 7, "a:7");
    /* What a shrink gives up isn't free until it is done. */
    assert_false(machine_fit(&machine, first, 6));
    machine_free(&machine);
}

static void power_is_lowered_before_it_is_raised(void **) {
    struct draw old = {.cores = 3, .cap = 100000}, new = {.cores = 1};
    struct draw *const both[] = {&old, &new};
    milliwatts spare = 0;
    budget_share(both, 2, 100000, 4);
    assert_int_equal(old.target, 75000);
    assert_int_equal(new.target, 25000);
    assert_false(budget_grant(&new, &spare));
    assert_int_equal(new.cap, 0);
    spare = 25000;
    assert_true(budget_grant(&new, &spare));
    assert_int_equal(new.cap, 25000);
    assert_int_equal(spare, 0);
}

static void a_stuck_cap_holds_new_jobs_back(void **) {
    struct draw stuck = {.cores = 1, .cap = 70000, .stuck = true};
    struct draw old = {.cores = 1, .cap = 25000}, new = {.cores = 1};
    struct draw *const all[] = {&stuck, &old, &new};
    budget_share(all, 3, 100000, 4);
    assert_int_equal(stuck.target, 70000);
    assert_int_equal(old.target, 30000);
    assert_int_equal(new.target, 0);
    stuck.cap = 50000;
    budget_share(all, 3, 100000, 4);
    assert_int_equal(new.target, 25000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(backfilling_never_delays_the_first_in_line),
        cmocka_unit_test(jobs_without_estimates_cannot_starve_others),
        cmocka_unit_test(the_least_efficient_job_shrinks_first),
        cmocka_unit_test(nothing_shrinks_in_vain),
        cmocka_unit_test(the_most_efficient_job_grows_first),
        cmocka_unit_test(an_arrival_gets_its_share),
        cmocka_unit_test(any_plan_fits_and_stands),
        cmocka_unit_test(jobs_keep_to_few_hosts),
        cmocka_unit_test(power_is_lowered_before_it_is_raised),
        cmocka_unit_test(a_stuck_cap_holds_new_jobs_back),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
