#include "tools/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name, *summary; /* no summary for one that only Tern itself runs */
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "launch a program, and carry it through crashes and lost hosts", run_main},
    {"status", "show a running job", status_main},
    {"list", "show your jobs", list_main},
    {"mask", "put some of a job's ranks to sleep, or wake them", mask_main},
    {"resize", "end or start processes of a job", resize_main},
    {"drain", "move a job off a host", drain_main},
    {"checkpoint", "have a job take a checkpoint now", checkpoint_main},
    {"stop", "save a job to disk and end it", stop_main},
    {"sched", "run a queue of jobs that shrink and grow, or replay a workload trace", sched_main},
    {"power", "show what this host can measure and control, or cap a job's power", power_main},
    {"report", "summarise or draw a job's report or trace", report_main},
    {"agent", nullptr, agent_main},
    {"replay", "try load-balancing strategies on recorded or synthetic loads", replay_main},
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

int command_fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("tern: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return status;
}

static void print_help(void) {
    puts("Usage: tern COMMAND [ARGUMENTS]\n       tern --help | --version\n\nCommands:");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (commands[i].summary)
            printf("  %-10s %s\n", commands[i].name, commands[i].summary);
    puts("\n`tern COMMAND --help` describes a command.");
}

static int dispatch(int argc, char **argv) {
    if (argc < 2)
        return command_fail(EXIT_USAGE, "no command given; see tern --help");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help();
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("tern " TERN_VERSION_TEXT);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    return command_fail(EXIT_USAGE, "unknown command '%s'; see tern --help", argv[1]);
}

int main(int argc, char **argv) {
    const int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_fail(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
    return status;
}
