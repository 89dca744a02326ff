/* Fails each allocation in turn. The linker sends the library's calls through the wrappers. */
#include "cases.h"

#include "lb/dump.h"
#include "lb/recording.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

static long until_failure = -1;

static bool fails(void) {
    const bool now = until_failure-- == 0;
    if (now)
        errno = ENOMEM;
    return now;
}

#define WRAP(name, failure, parameters, arguments)            \
    void *__real_##name parameters;                           \
    void *__wrap_##name parameters;                           \
    void *__wrap_##name parameters {                          \
        return fails() ? (failure) : __real_##name arguments; \
    }

WRAP(malloc, nullptr, (size_t size), (size))
WRAP(calloc, nullptr, (size_t count, size_t size), (count, size))
WRAP(realloc, nullptr, (void *old, size_t size), (old, size))
WRAP(reallocarray, nullptr, (void *old, size_t count, size_t size), (old, count, size))
WRAP(mmap, MAP_FAILED, (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset))

/* `attempt` must fail, and say why, exactly when one of its allocations has. */
static void fail_each_allocation(bool (*attempt)(const void *, lb_error *), const void *subject) {
    for (long turn = 0;; turn++) {
        lb_error error;
        until_failure = turn;
        const bool succeeded = attempt(subject, &error);
        const bool refused = until_failure < 0;
        until_failure = -1;
        assert_int_equal(succeeded, !refused);
        if (succeeded) {
            assert_true(turn > 0);
            return;
        }
        assert_non_null(strstr(error.text, "memory"));
    }
}

typedef struct job {
    const lb_case *c;
    lb_planner *planner;
} job;

static bool try_job(const void *subject, lb_error *error) {
    const job *j = subject;
    int32_t to[24];
    lb_trial trial;
    return lb_try(&j->c->problem, j->planner, to, &trial, error);
}

static void strategies_report_it(void **) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        lb_case c = awkward_case(seed, 5, 24);
        for (size_t i = 0; i < lb_strategy_count; i++)
            fail_each_allocation(try_job, &(job){&c, lb_strategies[i].plan});
        lb_case_free(&c);
    }
}

static bool write_and_read(const void *folder, lb_error *error) {
    lb_dump *dump = lb_dump_open(folder, 0, 1, error);
    if (!dump)
        return false;
    lb_dump_begin(dump, 0, &(tern_lb_rank){.capacity = 1});
    lb_dump_add_task(dump, &(lb_dump_task){.time = 1});
    const bool written = lb_dump_end(dump, error);
    lb_dump_close(dump);
    lb_recording *recording = written ? lb_recording_read(folder, error) : nullptr;
    lb_case c = {};
    size_t loose_edges = 0;
    const bool ok = recording && lb_recording_case(recording, 0, &c, &loose_edges, error);
    lb_case_free(&c);
    lb_recording_free(recording);
    return ok;
}

static void load_data_reports_it(void **) {
    fail_each_allocation(write_and_read, scratch_folder());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strategies_report_it),
        cmocka_unit_test(load_data_reports_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
