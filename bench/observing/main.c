/* What the report and the trace cost. Runs with and without them come in pairs, and the median of
 * the pairs' differences counts, since the machine's speed drifts by more than the cost. */
#include "driver/figures.h"

#include <err.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The least that a handler and a flow take in a trace. */
enum { BYTES_A_HOP = 200 };
enum { REPORT_PAIRS = 31, TRACE_PAIRS = 9 };

struct trial {
    int ranks; /* 0 for no launcher */
    const char *program, *arguments;
    bool traced;
};

/* In seconds: a run without the flag, and what the flag adds to it and to its exit. */
struct times {
    double plain, running, exiting;
};

static char path[] = "/tmp/tern-bench-XXXXXX";

static void remove_file(void) {
    (void)unlink(path);
}

static char *run(const struct trial *trial, bool observed) {
    struct command command = trial->ranks ? mpiexec_command(trial->ranks) : (struct command){};
    add_word(&command, "%s", beside(trial->program));
    add_words(&command, trial->arguments);
    if (observed)
        add_word(&command, trial->traced ? "--tern-trace=%s" : "--tern-report=%s", path);
    if (observed && trial->traced)
        add_word(&command, "--tern-trace-limit=128");
    return output_of(&command);
}

static struct times compare(const settings *s, struct trial trial) {
    const size_t pairs = s->quick ? 1 : trial.traced ? TRACE_PAIRS : REPORT_PAIRS;
    double plain[REPORT_PAIRS], running[REPORT_PAIRS], exiting[REPORT_PAIRS];
    /* The caller's words don't outlast this. */
    char arguments[200];
    (void)snprintf(arguments, sizeof arguments, "%s", trial.arguments);
    trial.arguments = arguments;
    for (size_t pair = 0; pair < pairs; pair++) {
        char *output[2];
        output[pair % 2] = run(&trial, pair % 2);
        output[1 - pair % 2] = run(&trial, 1 - pair % 2);
        plain[pair] = figure_in(output[0], "seconds");
        running[pair] = figure_in(output[1], "seconds") - plain[pair];
        exiting[pair] =
            trial.traced ? figure_in(output[1], "exit") - figure_in(output[0], "exit") : 0;
        free(output[0]);
        free(output[1]);
    }
    return (struct times){median_of(plain, pairs), median_of(running, pairs),
                          median_of(exiting, pairs)};
}

static void require_reported(const char *field, double least) {
    json_t *report = json_load_file(path, 0, nullptr);
    if (json_number_value(json_object_get(json_object_get(report, "totals"), field)) < least)
        errx(EXIT_FAILURE, "the report has fewer than %.0f %s", least, field);
    json_decref(report);
}

static void report_share(const char *name, struct times times) {
    report(name, 100 * times.running / times.plain, "%", 1,
           words("more time with --tern-report, from %.3g s", times.plain));
}

static void bench_report(const settings *s) {
    const int hops = s->quick ? 1000 : 40000000;
    report_share("report-hop-local",
                 compare(s, (struct trial){0, "observed-ring", words("%d", hops), false}));
    require_reported("handlers", hops);
    if (s->quick)
        return;
    report_share(
        "report-stencil",
        compare(s, (struct trial){2, "stencil", "--steps 2000 --size 1024 --blocks 8x4", false}));
    require_reported("remote_bytes", 1);
    const struct times times =
        compare(s, (struct trial){0, "observed-ring", words("%d region", hops / 4), false});
    report("region", 1e9 * times.running / (hops / 4.0), "ns", NAN,
           "more for each tern_region with --tern-report");
}

/* A hop is two events: a handler and a send. */
static void bench_trace(const settings *s, const char *way) {
    const int hops = s->quick ? 1000 : 300000;
    const struct times times =
        compare(s, (struct trial){0, "observed-ring", words("%d %s", hops, way), true});
    struct stat status;
    if (stat(path, &status) || status.st_size < (off_t)hops * BYTES_A_HOP)
        errx(EXIT_FAILURE, "the trace misses some of %d hops", hops);
    report(words("trace-%s", way), 1e9 * times.running / (2.0 * hops), "ns", 50,
           "more for each handler and each send, while the program runs");
    report(words("trace-%s-writing", way), 1e9 * times.exiting / (2.0 * hops), "ns", NAN,
           "for each, to match and write them at the end or at a checkpoint");
}

int main(int argc, char **argv) {
    const settings s = read_settings(argc, argv, "Measures what the report and the trace cost.");
    const int file = mkstemp(path);
    if (file < 0 || close(file) || atexit(remove_file))
        err(EXIT_FAILURE, "cannot make %s", path);
    bench_report(&s);
    bench_trace(&s, "plain");
    if (!s.quick)
        bench_trace(&s, "tagged");
    return EXIT_SUCCESS;
}
