#include "figures.h"

#include "environment.h"

#include <err.h>
#include <getopt.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEADLINE_SECONDS = 300 };

settings read_settings(int argc, char **argv, const char *description) {
    static const struct option known[] = {{"data", required_argument, nullptr, 'd'},
                                          {"quick", no_argument, nullptr, 'q'},
                                          {"help", no_argument, nullptr, 'h'},
                                          {0}};
    settings s = {};
    for (int option; (option = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
        if (option == 'h' || option == '?') {
            fprintf(option == 'h' ? stdout : stderr,
                    "Usage: %s [--data DIR] [--quick]\n\n%s\n\n"
                    "--quick uses small sizes, to which the targets do not apply.\n",
                    *argv, description);
            exit(option != 'h');
        }
        if (option == 'd')
            s.data = optarg;
        else
            s.quick = true;
    }
    if (optind < argc)
        errx(EXIT_FAILURE, "unexpected argument '%s'; see --help", argv[optind]);
    return s;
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
    json_t *met = isnan(value) || isnan(target) ? nullptr : json_boolean(value <= target);
    json_t *line = json_pack("{ss so? ss so? so? ss}", "case", name, "value", json_real(value),
                             "unit", unit, "target", json_real(target), "met", met, "note", note);
    if (!line || json_dumpf(line, stdout, JSON_REAL_PRECISION(6)) != 0 || puts("") < 0 ||
        fflush(stdout) != 0)
        errx(EXIT_FAILURE, "cannot write the result of %s", name);
    json_decref(line);
}

const char *beside(const char *name) {
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        err(EXIT_FAILURE, "cannot find its own folder");
    *strrchr(self, '/') = 0;
    return words("%s/%s", self, name);
}

struct command mpiexec_command(int ranks) {
    struct command command = {};
    struct command environment = mpi_environment(nullptr, nullptr, ranks);
    add_word(&command, "env");
    for (size_t at = 0; at < environment.size; at += strlen(environment.words + at) + 1)
        add_word(&command, "%s", environment.words + at);
    free_command(&environment);
    add_word(&command, "%s", MPIEXEC);
    add_words(&command, words("-n %d", ranks));
    return command;
}

char *output_of(struct command *command) {
    const struct outcome outcome = run_command(command, nullptr, DEADLINE_SECONDS);
    if (outcome.failure) {
        show_command(command);
        errx(EXIT_FAILURE, "that command %s:\n%s%s", outcome.failure, outcome.output,
             outcome.errors);
    }
    free_command(command);
    free(outcome.errors);
    return outcome.output;
}

double figure_in(const char *output, const char *name) {
    const char *value = find_line(output, name);
    if (!value)
        errx(EXIT_FAILURE, "there is no line '%s: ' in:\n%s", name, output);
    return strtod(value, nullptr);
}

double median_of(double *values, size_t count) {
    return median(values, count);
}
