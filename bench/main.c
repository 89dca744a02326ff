/* tern-bench is the driver and, with --side, also each rank that the driver launches. */
#include "driver/report.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAD_USAGE = 2 };

static const char usage[] =
    "Usage: tern-bench [OPTION]... [CASE | GROUP]...\n"
    "       mpiexec -n RANKS tern-bench [--quick] [--laps N] --side tern|mpi CASE "
    "[--tern-FLAG]...\n"
    "Times Tern beside the hardware's floors, raw MPI and Charm++. Without names, runs every "
    "case.\n"
    "\n"
    "  --list          print the groups and their cases\n"
    "  --json          print JSON instead of a table\n"
    "  --samples N     runs of each contender (default 3)\n"
    "  --laps N        timed laps in a run (default 3 to 7, by case)\n"
    "  --quick         check results at tiny sizes; the times mean nothing\n"
    "  --tern-only     leave out the peers\n"
    "  --verbose       show each command and its output\n"
    "  --data DIR      loads, graphs and traces for the groups `planning` and `scheduling`\n"
    "  --far NS        cores count as far apart above this cache-line time (default 130)\n"
    "  --deadline S    seconds that one run may take (default 60)\n"
    "  --side WHICH    be a rank of one side of a case, for a profiler; the last option\n"
    "  --help          print this\n"
    "\n"
    "The status is 1 if a run failed or gave a wrong result. A missed target is only reported.\n";

struct request {
    const char **names;
    int count;
    bool list;
    const char *side;
};

static int whole_number(const char *option, const char *text, int most) {
    char *end = nullptr;
    const long value = strtol(text, &end, 10);
    if (*end || value < 1 || value > most) {
        errx(BAD_USAGE, "--%s takes a whole number from 1 to %d, not '%s'", option, most, text);
    }
    return (int)value;
}

static void take_option(int option, const char *value, struct bench *bench,
                        struct request *request) {
    switch (option) {
    case 1:
        request->names[request->count++] = value;
        break;
    case 'l':
        request->list = true;
        break;
    case 'j':
        bench->json = true;
        break;
    case 'n':
        bench->samples = whole_number("samples", value, MAX_SAMPLES);
        break;
    case 'L':
        bench->laps = whole_number("laps", value, MAX_LAPS - 1);
        break;
    case 'q':
        bench->quick = true;
        break;
    case 't':
        bench->tern_only = true;
        break;
    case 'v':
        bench->verbose = true;
        break;
    case 'd':
        bench->data = value;
        break;
    case 'f':
        bench->far_ns = whole_number("far", value, 1000000);
        break;
    case 'D':
        bench->deadline = whole_number("deadline", value, 86400);
        break;
    case 's':
        request->side = value;
        break;
    case 'h':
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    default:
        errx(BAD_USAGE, "see --help");
    }
}

static void parse(int argc, char **argv, struct bench *bench, struct request *request) {
    static const struct option options[] = {{"list", no_argument, nullptr, 'l'},
                                            {"json", no_argument, nullptr, 'j'},
                                            {"samples", required_argument, nullptr, 'n'},
                                            {"laps", required_argument, nullptr, 'L'},
                                            {"quick", no_argument, nullptr, 'q'},
                                            {"tern-only", no_argument, nullptr, 't'},
                                            {"verbose", no_argument, nullptr, 'v'},
                                            {"data", required_argument, nullptr, 'd'},
                                            {"far", required_argument, nullptr, 'f'},
                                            {"deadline", required_argument, nullptr, 'D'},
                                            {"side", required_argument, nullptr, 's'},
                                            {"help", no_argument, nullptr, 'h'},
                                            {0}};
    for (int option = 0;
         !request->side && (option = getopt_long(argc, argv, "-", options, nullptr)) != -1;) {
        take_option(option, optarg ? optarg : "", bench, request);
    }
    while (!request->side && optind < argc) {
        request->names[request->count++] = argv[optind++];
    }
    if (bench->samples == 0) {
        bench->samples = bench->quick ? 1 : 3;
    }
}

/* `argv` is the case's name and Tern's flags. */
static int be_rank(const struct bench *bench, const char *side, int argc, char **argv) {
    const struct bench_case *which = argc > 0 ? find_case(argv[0]) : nullptr;
    if (!which) {
        errx(BAD_USAGE, "the name of a case must follow --side %s; see --list", side);
    }
    if (which->app) {
        errx(BAD_USAGE, "%s is a program of its own: run %s %s", which->name, which->app,
             which->arguments);
    }
    const struct work work = work_of(which, bench->quick, bench->laps);
    if (strcmp(side, "mpi") == 0 && which->raw) {
        return run_raw(which->raw, nullptr, &work);
    }
    if (strcmp(side, "tern") != 0) {
        errx(BAD_USAGE, "%s has no side '%s'", which->name, side);
    }
    argv[0] = program_invocation_name;
    return which->main ? which->main(&work, argc, argv)
                       : run_kernel(which->kernel, &work, argc, argv);
}

static bool is_named(const struct request *request, const char *name) {
    for (int i = 0; i < request->count; i++) {
        if (strcmp(request->names[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static void check_names(const struct request *request) {
    for (int i = 0; i < request->count; i++) {
        const struct group *group = groups;
        while (group->name && strcmp(group->name, request->names[i]) != 0) {
            group++;
        }
        if (!group->name && !find_case(request->names[i])) {
            errx(BAD_USAGE, "there is no case or group '%s'; see --list", request->names[i]);
        }
    }
}

/* Whether --quick, which shrinks sizes, would run the same code as for an earlier case. */
static bool repeats_earlier(const struct group *group, const struct bench_case *which) {
    for (const struct bench_case *other = group->cases; other < which; other++) {
        if (other->kernel == which->kernel && other->main == which->main &&
            other->app == which->app && other->raw == which->raw &&
            other->work.variant == which->work.variant &&
            other->work.unmarked == which->work.unmarked && other->disturbed == which->disturbed) {
            return true;
        }
    }
    return false;
}

static void run_group(struct bench *bench, const struct request *request,
                      const struct group *group) {
    const bool whole = request->count == 0 || is_named(request, group->name);
    bool headed = bench->json;
    if (whole && !headed) {
        print_heading(group);
        headed = true;
    }
    if (whole && !group->cases) {
        report_figures(bench, group->name);
    }
    for (const struct bench_case *which = group->cases; which && which->name; which++) {
        if (!is_named(request, which->name) &&
            (!whole || (bench->quick && repeats_earlier(group, which)))) {
            continue;
        }
        if (!headed) {
            print_heading(group);
            headed = true;
        }
        const struct contest contest = hold_contest(bench, which);
        report_contest(bench, group->name, &contest);
        free(contest.samples.each);
    }
}

static void list_cases(void) {
    for (const struct group *group = groups; group->name; group++) {
        puts(group->name);
        for (const struct bench_case *each = group->cases; each && each->name; each++) {
            printf("  %-22s -n %d%s%s\n", each->name, each->ranks, each->flags ? " " : "",
                   each->flags ? each->flags : "");
        }
    }
}

static int drive(struct bench *bench, const struct request *request) {
    check_names(request);
    if (!realpath("/proc/self/exe", bench->folder)) {
        err(EXIT_FAILURE, "cannot find this program's folder");
    }
    *strrchr(bench->folder, '/') = '\0';
    open_machine(&bench->machine);
    bench->rows = json_array();
    for (const struct group *group = groups; group->name; group++) {
        run_group(bench, request, group);
    }
    if (bench->json) {
        json_dumpf(bench->rows, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
        putchar('\n');
    }
    json_decref(bench->rows);
    close_machine(&bench->machine);
    return bench->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    const char *names[argc];
    struct request request = {.names = names};
    struct bench bench = {.far_ns = 130, .deadline = 60};
    parse(argc, argv, &bench, &request);
    if (request.side) {
        return be_rank(&bench, request.side, argc - optind, argv + optind);
    }
    if (request.list) {
        list_cases();
        return EXIT_SUCCESS;
    }
    return drive(&bench, &request);
}
