#include "plan.h"

#include <getopt.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

static const char USAGE[] =
    "Usage: tern-bench-plan [--data DIR] [--quick]\n\n"
    "Measures the load-balancing strategies, and prints one JSON object a line.\n\n"
    "  --data DIR  holds lb/nolb-data/ and graphs/4elt.graph; without it, the recorded\n"
    "              loads are skipped and the mesh is generated\n"
    "  --quick     small sizes, to which the targets for time do not apply\n";

void app_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("tern-bench-plan: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

const char *words(const char *format, ...) {
    static char texts[4][PATH_MAX + 256];
    static size_t turn;
    char *text = texts[turn++ % 4];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof *texts, format, arguments);
    va_end(arguments);
    return text;
}

void report(const char *name, double value, const char *unit, double target, const char *note) {
    json_t *met = isnan(value) || isnan(target) ? NULL : json_boolean(value <= target);
    json_t *line = json_pack("{ss so? ss so? so? ss}", "case", name, "value", json_real(value),
                             "unit", unit, "target", json_real(target), "met", met, "note", note);
    if (!line || json_dumpf(line, stdout, JSON_REAL_PRECISION(6)) != 0 || puts("") < 0 ||
        fflush(stdout) != 0)
        app_fail("cannot write the result of %s", name);
    json_decref(line);
}

lb_trial best_trial(const tern_lb_problem *problem, lb_planner *plan, int repeats, int32_t *to) {
    int32_t *own = to ? NULL : app_allocate(problem->object_count, sizeof *own);
    lb_trial best = {.seconds = INFINITY};
    for (int i = 0; i < repeats; i++) {
        lb_trial trial;
        lb_error error;
        if (!lb_try(problem, plan, to ? to : own, &trial, &error))
            app_fail("%s", error.text);
        if (trial.seconds < best.seconds)
            best = trial;
    }
    free(own);
    return best;
}

int main(int argc, char **argv) {
    static const struct option known[] = {{"data", required_argument, NULL, 'd'},
                                          {"quick", no_argument, NULL, 'q'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    settings s = {0};
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'h' || option == '?') {
            fputs(USAGE, option == 'h' ? stdout : stderr);
            return option == 'h' ? EXIT_SUCCESS : EXIT_FAILURE;
        }
        if (option == 'd')
            s.data = optarg;
        else
            s.quick = true;
    }
    if (optind < argc)
        app_fail("unexpected argument '%s'; see --help", argv[optind]);
    bench_recorded(&s);
    bench_mesh(&s);
    bench_refine(&s);
    bench_diffuse(&s);
    return EXIT_SUCCESS;
}
