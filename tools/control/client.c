/* The commands that are one request on a job's socket. */
#include "runtime/link/channel.h"
#include "runtime/link/home.h"
#include "runtime/link/server.h"
#include "tools/command.h"
#include "tools/control/request.h"
#include "tools/control/summary.h"
#include "tools/control/watch.h"
#include "tools/option.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static constexpr double STATUS_SECONDS = 10;

enum { JSON = 256, WATCH, DIRECTORY, DISCARD, HOSTS, RELEASE };

struct request {
    const char *wants; /* what follows the job's name, or nullptr */
    char *word;        /* that */
    const char *job, *directory, *hosts;
    bool json, watch, discard, release;
};

/* Returns an exit status, or -1 to go on. */
static int parse(struct request *request, int argc, char **argv, const struct option *known,
                 const char *help) {
    struct problem problem;
    for (int option;
         (option = option_next(*argv, argc, argv, ":h", known, &problem)) != NO_MORE_OPTIONS;) {
        if (option == 'h')
            return fputs(help, stdout) < 0;
        if (option == BAD_OPTION)
            return command_fail(EXIT_USAGE, "%s", problem.text);
        request->json |= option == JSON;
        request->watch |= option == WATCH;
        request->release |= option == RELEASE;
        request->hosts = option == HOSTS ? optarg : request->hosts;
        request->discard |= option == DISCARD;
        request->directory = option == DIRECTORY ? optarg : request->directory;
    }
    if (optind + 1 + (request->wants != nullptr) != argc)
        return command_fail(EXIT_USAGE, "%s takes one job's name%s%s; see tern %s --help", *argv,
                            request->wants ? " and " : "", request->wants ? request->wants : "",
                            *argv);
    request->word = trim(argv[argc - 1]);
    request->job = trim(argv[optind]);
    return check_job_name(request->job, &problem) ? -1
                                                  : command_fail(EXIT_USAGE, "%s", problem.text);
}

static json_t *ask(const char *job, json_t *request, double seconds) {
    struct problem problem;
    json_t *answer = request_ask(job, request, seconds, &problem);
    if (!answer)
        command_fail(0, "%s", problem.text);
    return answer;
}

static int act(const char *job, json_t *request) {
    json_t *answer = ask(job, request, INFINITY);
    if (!answer)
        return EXIT_FAILURE;
    puts(field_text(answer, "text"));
    json_decref(answer);
    return EXIT_SUCCESS;
}

int status_main(int argc, char **argv) {
    static const struct option known[] = {{"json", no_argument, nullptr, JSON},
                                          {"watch", no_argument, nullptr, WATCH},
                                          {"help", no_argument, nullptr, 'h'},
                                          {0}};
    struct request request = {};
    const int status = parse(
        &request, argc, argv, known,
        "Usage: tern status NAME [--json | --watch]\n\n"
        "Shows a job's progress, its ranks, and what it would survive. --watch keeps\n"
        "that on the terminal, with each rank's load and temperature and the latest events.\n");
    if (status >= 0)
        return status;
    if (request.watch)
        return request.json ? command_fail(EXIT_USAGE, "--watch doesn't go with --json")
                            : watch_job(request.job);
    json_t *answer = ask(request.job, json_pack("{ss}", "is", "status"), STATUS_SECONDS);
    if (!answer)
        return EXIT_FAILURE;
    json_object_del(answer, "is");
    if (request.json) {
        json_dumpf(answer, stdout, JSON_REAL_PRECISION(6));
        putchar('\n');
    } else {
        summary_print(answer);
    }
    json_decref(answer);
    return EXIT_SUCCESS;
}

int checkpoint_main(int argc, char **argv) {
    static const struct option known[] = {{"help", no_argument, nullptr, 'h'}, {0}};
    struct request request = {};
    const int status = parse(&request, argc, argv, known,
                             "Usage: tern checkpoint NAME\n\n"
                             "Takes a checkpoint now, on disk too if the job has a checkpoint\n"
                             "directory, and returns when it is complete.\n");
    return status >= 0 ? status : act(request.job, json_pack("{ss}", "is", "checkpoint"));
}

static json_t *stop_request(const struct request *request) {
    char *path = absolute_path(request->directory ? request->directory : "");
    json_t *json =
        json_pack("{ss ss sb}", "is", "stop", "directory", path, "discard", request->discard);
    free(path);
    return json;
}

int stop_main(int argc, char **argv) {
    static const struct option known[] = {{"dir", required_argument, nullptr, DIRECTORY},
                                          {"discard", no_argument, nullptr, DISCARD},
                                          {"help", no_argument, nullptr, 'h'},
                                          {0}};
    struct request request = {};
    const int status =
        parse(&request, argc, argv, known,
              "Usage: tern stop NAME [--dir DIR | --discard]\n\n"
              "Saves a job to disk and ends it. Also clears the remains of dead jobs.\n\n"
              "  --dir DIR   save here, in place of the job's checkpoint directory\n"
              "  --discard   end the job without saving it\n");
    if (status >= 0)
        return status;
    if (request.directory && (request.discard || !*request.directory))
        return command_fail(EXIT_USAGE, "--dir takes a directory, and doesn't go with --discard");
    home_sweep();
    json_t *json = stop_request(&request);
    return json ? act(request.job, json)
                : command_fail(EXIT_USAGE, "the directory's path must be UTF-8");
}

int mask_main(int argc, char **argv) {
    static const struct option known[] = {{"help", no_argument, nullptr, 'h'}, {0}};
    struct request request = {.wants = "a mask"};
    const int status =
        parse(&request, argc, argv, known,
              "Usage: tern mask NAME MASK\n\n"
              "MASK has a digit for each rank, rank 0 first, as in 0110. Objects leave the ranks\n"
              "with a 0, which then sleep, and come back to those with a 1. Returns when that is "
              "done.\n");
    return status >= 0 ? status
                       : act(request.job,
                             json_pack("{ss so}", "is", "mask", "mask", json_lossy(request.word)));
}

#define RELEASE_HELP \
    "  --release    hosts that are left without ranks leave the job, and a Slurm allocation\n"

int resize_main(int argc, char **argv) {
    static const struct option known[] = {{"hosts", required_argument, nullptr, HOSTS},
                                          {"release", no_argument, nullptr, RELEASE},
                                          {"help", no_argument, nullptr, 'h'},
                                          {0}};
    struct request request = {.wants = "a number of ranks"};
    const int status =
        parse(&request, argc, argv, known,
              "Usage: tern resize NAME RANKS [--hosts A,B:2,...] [--release]\n\n"
              "Ends or starts processes of a job of tern run. Returns when that is done.\n\n"
              "  --hosts LIST the hosts from now on, as for tern run\n" RELEASE_HELP);
    if (status >= 0)
        return status;
    struct problem problem;
    long long ranks;
    if (!read_whole("resize", request.word, 1, MOST_RANKS, &ranks, &problem))
        return command_fail(EXIT_USAGE, "%s", problem.text);
    return act(request.job, json_pack("{ss sI so* sb}", "is", "resize", "ranks", ranks, "hosts",
                                      request.hosts ? json_lossy(request.hosts) : nullptr,
                                      "release", request.release));
}

int drain_main(int argc, char **argv) {
    static const struct option known[] = {
        {"release", no_argument, nullptr, RELEASE}, {"help", no_argument, nullptr, 'h'}, {0}};
    struct request request = {.wants = "a host"};
    const int status =
        parse(&request, argc, argv, known,
              "Usage: tern drain NAME HOST [--release]\n\n"
              "Moves a job of tern run off a host, to a spare or else onto fewer ranks. When this\n"
              "returns, the host can be switched off.\n\n" RELEASE_HELP);
    return status >= 0
               ? status
               : act(request.job, json_pack("{ss so sb}", "is", "drain", "host",
                                            json_lossy(request.word), "release", request.release));
}
