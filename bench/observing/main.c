/* What the report and the trace cost. Runs with and without them take turns, and the quickest of
 * each count, since noise only ever adds. */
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

struct trial {
    int ranks; /* 0 for no launcher */
    const char *program, *arguments;
    bool traced;
};

/* Without the flag, and with it. */
struct times {
    double running[2], exiting[2];
};

static char path[] = "/tmp/tern-bench-XXXXXX";

static void remove_file(void) {
    (void)unlink(path);
}

static char *run(const struct trial *trial, bool observed) {
    struct command command = trial->ranks ? mpiexec_command(trial->ranks) : (struct command){0};
    add_word(&command, "%s", beside(trial->program));
    add_words(&command, trial->arguments);
    if (observed)
        add_word(&command, trial->traced ? "--tern-trace=%s" : "--tern-report=%s", path);
    if (observed && trial->traced)
        add_word(&command, "--tern-trace-limit=128");
    return output_of(&command);
}

static struct times compare(const settings *s, struct trial trial) {
    struct times best = {{INFINITY, INFINITY}, {INFINITY, INFINITY}};
    /* The caller's words don't outlast this. */
    char arguments[200];
    (void)snprintf(arguments, sizeof arguments, "%s", trial.arguments);
    trial.arguments = arguments;
    for (int round = 0; round < (s->quick ? 2 : 22); round++) {
        const int observed = round % 2;
        char *output = run(&trial, observed);
        best.running[observed] = fmin(best.running[observed], figure_in(output, "seconds"));
        if (trial.traced)
            best.exiting[observed] = fmin(best.exiting[observed], figure_in(output, "exit"));
        free(output);
    }
    return best;
}

static void require_reported(const char *field, double least) {
    json_t *report = json_load_file(path, 0, NULL);
    if (json_number_value(json_object_get(json_object_get(report, "totals"), field)) < least)
        errx(EXIT_FAILURE, "the report has fewer than %.0f %s", least, field);
    json_decref(report);
}

static void report_share(const char *name, struct times times) {
    report(name, 100 * (times.running[1] / times.running[0] - 1), "%", 1,
           words("more time with --tern-report, from %.3g s", times.running[0]));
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
    report("region", 1e9 * (times.running[1] - times.running[0]) / (hops / 4.0), "ns", NAN,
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
    report(words("trace-%s", way), 1e9 * (times.running[1] - times.running[0]) / (2.0 * hops), "ns",
           50, "more for each handler and each send, while the program runs");
    report(words("trace-%s-writing", way),
           1e9 * (times.exiting[1] - times.exiting[0]) / (2.0 * hops), "ns", NAN,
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
