/* The report and the trace as a controller, and what ties a job's generations into one history. */
#include "runtime/link/channel.h"
#include "runtime/link/text.h"
#include "runtime/report/age.h"
#include "runtime/report/destination.h"
#include "runtime/report/meter.h"
#include "runtime/report/region.h"
#include "runtime/report/reporting.h"
#include "runtime/report/trace_file.h"
#include "runtime/report/tracing.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

enum { ID_SIZE = 48 };

static constexpr double LONGEST_LIFE = 1e9;

extern const struct controller report_controller;

struct output {
    const char *flag;
    char *path; /* nullptr if it isn't wanted */
    bool warned;
};

static struct {
    const struct options *options;
    struct output report, trace;
    char launch[ID_SIZE]; /* the same for all generations; a restart from disk has another */
    bool running;
    /* On the root. */
    char id[ID_SIZE]; /* the job's first launch */
    bool new_launch;
    struct history *history;
} state;

static void open_report(const struct options *options, struct text *problem) {
    state.options = options;
    state.report =
        (struct output){"--tern-report", destination_resolve(options->report.file), false};
    state.trace =
        (struct output){"--tern-trace", destination_resolve(options->report.trace), false};
    const char *launch = getenv("TERN_LAUNCH");
    (void)snprintf(state.launch, sizeof state.launch, "%s", launch ? launch : "");
    if (state.report.path && state.trace.path && !strcmp(state.report.path, state.trace.path))
        text_add(problem, "--tern-report and --tern-trace name the same file, %s",
                 state.trace.path);
    else if (options->report.trace_mebibytes && !state.trace.path)
        text_add(problem, "--tern-trace-limit needs --tern-trace");
}

/* Once a job is under way, it matters more than its report. */
static void check(struct output *output, const char *problem) {
    if (problem && state.new_launch && !state.running)
        fail("%s can't write to %s: %s", output->flag, output->path, problem);
    if (problem && !output->warned)
        (void)fprintf(stderr, "tern: %s can't write to %s: %s; the job goes on\n", output->flag,
                      output->path, problem);
    output->warned |= problem != nullptr;
}

static void check_error(struct output *output, int error) {
    check(output, error ? strerror(error) : nullptr);
}

static bool is_ours(const json_t *json, const char *field, const char *id) {
    return *id && !strcmp(field_text(json, field), id);
}

/* What an earlier generation wrote, if this host has it. Without a checkpoint it is all there is.
 */
static json_t *load_own_report(const json_t *saved) {
    json_t *found = state.report.path && !destination_problem(state.report.path)
                        ? json_load_file(state.report.path, 0, nullptr)
                        : nullptr;
    if (is_ours(found, "id", field_text(saved, "id")) || is_ours(found, "launch", state.launch))
        return found;
    json_decref(found);
    return nullptr;
}

/* Returns the job's age. The time between a stop and a restart from disk isn't part of it. */
static double take_up(const json_t *saved) {
    if (!*state.launch)
        (void)snprintf(state.launch, sizeof state.launch, "%x%llx", (unsigned)getpid(),
                       (unsigned long long)clock_nanoseconds(CLOCK_REALTIME));
    json_t *found = load_own_report(saved);
    const json_t *earlier = is_ours(saved, "launch", state.launch) || !found ? saved : found;
    const char *id = field_text(earlier, "id");
    (void)snprintf(state.id, sizeof state.id, "%s", *id ? id : state.launch);
    state.new_launch = !is_ours(earlier, "launch", state.launch);
    const double saved_at = field_real(saved, "at");
    double age = fmax(saved_at, field_real(found, "seconds"));
    if (!state.new_launch)
        age = fmax(age, age_date() - 1e-6 * field_real(earlier, "origin_us"));
    age = fmin(fmax(age, 0), LONGEST_LIFE);
    if (state.report.path) {
        state.history = history_open(found, json_object_get(saved, "brief"));
        history_resume(state.history, age, saved_at);
    }
    json_decref(found);
    return age;
}

static json_t *identity(void) {
    return json_pack("{so so sI}", "id", json_lossy(state.id), "launch", json_lossy(state.launch),
                     "origin_us", (json_int_t)(1e6 * (age_date() - age_now())));
}

static void set_state(const char *name, int status) {
    if (state.history)
        history_set(state.history, json_pack("{ss si}", "state", name, "status", status));
}

static void start_report(void) {
    if (state.history) {
        history_set(state.history, identity());
        history_set(state.history,
                    json_pack("{so ss ss}", "program", json_lossy(program_invocation_short_name),
                              "job", state.options->job, "strategy", state.options->lb));
    }
    set_state("running", 0);
    reporting_start(&report_controller, state.report.path, state.history);
    check_error(&state.report, reporting_write());
}

static void start_trace(const json_t *saved) {
    const uint64_t given = state.options->report.trace_mebibytes;
    check_error(&state.trace,
                tracing_start(state.trace.path, state.id, json_object_get(saved, "trace"),
                              (given ? given : TRACE_DEFAULT_MEBIBYTES) << 20));
}

static void start(const json_t *saved) {
    if (!state.report.path && !state.trace.path)
        return;
    double age = 0;
    if (tern_rank() == 0) {
        age = take_up(saved);
        if (state.report.path)
            check(&state.report, destination_problem(state.report.path));
        if (state.trace.path)
            check(&state.trace, destination_problem(state.trace.path));
    }
    collective_share(state.launch, sizeof state.launch);
    const double began = age_date();
    if (state.trace.path)
        start_trace(saved);
    /* A new job is born after these preparations. */
    age_agree(age > 0 ? age + fmax(age_date() - began, 0) : 0);
    if (state.trace.path)
        tracing_resume();
    if (state.report.path)
        start_report();
    state.running = true;
}

static json_t *save(void) {
    if (!state.running)
        return nullptr;
    if (state.report.path)
        reporting_collect();
    if (state.trace.path)
        check_error(&state.trace, tracing_flush());
    if (tern_rank() != 0)
        return nullptr;
    json_t *saved = identity();
    json_object_set_new(saved, "at", json_real(age_now()));
    if (state.history)
        json_object_set_new(saved, "brief", history_brief(state.history));
    if (state.trace.path)
        json_object_set_new(saved, "trace", trace_file_saved());
    return saved;
}

static void stop(void) {
    if (!state.running)
        return;
    if (state.trace.path)
        tracing_stop();
    if (state.report.path) {
        check_error(&state.report, reporting_write());
        reporting_stop();
    }
    state.history = nullptr;
    state.running = false;
}

static void hear(const json_t *event) {
    if (!state.running)
        return;
    /* An event may be told late, once its effect is known. */
    const char *kind = field_text(event, "event");
    const bool restarts = !strcmp(kind, "failure") || !strcmp(kind, "resize");
    const double ago = tern_time() - field_real(event, "time") - field_real(event, "seconds");
    const double at = age_now() - (restarts ? 0 : fmax(ago, 0));
    if (state.trace.path)
        trace_file_mark(event, at);
    if (!state.history)
        return;
    history_add_event(state.history, event, at);
    if (restarts || field_flag(event, "disk"))
        reporting_write_soon();
}

static void observe(const struct summary *summary) {
    if (state.history && summary->work > 0) {
        const double now = age_now();
        history_add_imbalance(state.history, now - summary->window, now,
                              summary_imbalance(summary));
    }
}

static void tick(void) {
    if (state.running && state.report.path)
        check_error(&state.report, reporting_tick());
}

static void receive(int, const void *, const void *bytes, size_t) {
    if (state.history)
        reporting_receive(bytes);
}

static void end_run(int status) {
    set_state("ended", status);
}

/* Another thread may fail while the scheduler's is changing the history. */
static void failed(int status) {
    if (!state.running || !state.history || context == OUTSIDE)
        return;
    reporting_receive(meter_sample());
    set_state("failed", status);
    check_error(&state.report, reporting_write());
    state.running = false;
}

static void close_report(void) {
    regions_close();
    free(state.report.path);
    free(state.trace.path);
    memset(&state, 0, sizeof state);
}

const struct controller report_controller = {
    .name = "report",
    .open = open_report,
    .start = start,
    .stop = stop,
    .save = save,
    .hear = hear,
    .observe = observe,
    .tick = tick,
    .receive = receive,
    .end_run = end_run,
    .failed = failed,
    .close = close_report,
};
