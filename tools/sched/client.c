/* The verbs that talk to a running queue. */
#include "tools/command.h"
#include "tools/control/request.h"
#include "tools/option.h"
#include "tools/sched/core/options.h"
#include "tools/sched/queue.h"
#include "tools/sched/verbs.h"

#include <string.h>
#include <unistd.h>

enum { QUEUE = 256, JSON, ANSWER_SECONDS = 30 };

/* Takes the request over. Returns nullptr, having said why, unless it is granted. */
static json_t *ask_queue(const char *name, json_t *request) {
    struct problem problem;
    struct channel channel;
    char *folder = queue_folder(name);
    json_t *answer = nullptr;
    if (request_send(&channel, folder, request, &problem)) {
        answer = request_await(&channel, "queue", ANSWER_SECONDS, &problem);
        channel_close(&channel);
    } else {
        problem_set(&problem, "you have no queue named %s on this host; tern sched run starts one",
                    name);
    }
    if (!answer)
        command_fail(EXIT_FAILURE, "%s", problem.text);
    free(folder);
    return answer;
}

static json_t *submission_of(int argc, char **argv) {
    char *here = get_current_dir_name();
    json_t *words = json_array();
    for (int i = 1; i < argc; i++)
        json_array_append_new(words, json_string(argv[i]));
    json_t *request =
        json_array_size(words) + 1 == (size_t)argc
            ? json_pack("{ss sO ss}", "is", "submit", "words", words, "directory", here)
            : nullptr;
    json_decref(words);
    free(here);
    return request;
}

int sched_submit(int argc, char **argv) {
    struct problem problem;
    struct spec spec;
    if (!spec_parse(&spec, &(struct words){argv, (size_t)argc}, &problem))
        return command_fail(EXIT_USAGE, "%s", problem.text);
    spec_free(&spec);
    if (spec.help)
        return sched_help();
    json_t *request = submission_of(argc, argv);
    if (!request)
        return command_fail(EXIT_FAILURE, "the arguments and the directory's path must be UTF-8");
    json_t *answer = ask_queue(*spec.queue ? spec.queue : DEFAULT_QUEUE, request);
    if (!answer)
        return EXIT_FAILURE;
    puts(field_text(answer, "text"));
    json_decref(answer);
    return EXIT_SUCCESS;
}

static void print_figure(const json_t *job, const char *field, int width, int decimals) {
    if (json_is_number(json_object_get(job, field)))
        printf(" %*.*f", width, decimals, field_real(job, field));
    else
        printf(" %*s", width, "-");
}

static void print_status(const json_t *status) {
    const json_t *jobs = json_object_get(status, "jobs");
    int width = (int)strlen("job");
    json_int_t used = 0;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const int length = (int)strlen(field_text(json_array_get(jobs, i), "job"));
        width = length > width ? length : width;
        used += field_whole(json_array_get(jobs, i), "size");
    }
    printf("queue %s, after %.1f s: %lld of %lld cores in use\n", field_text(status, "queue"),
           field_real(status, "seconds"), used, field_whole(status, "cores"));
    printf("%-*s state     kind       size least greatest efficiency   watts  arrived  started"
           "    ended\n",
           width, "job");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        printf("%-*s %-9s %-9s %5lld %5lld %8lld", width, field_text(job, "job"),
               field_text(job, "state"), field_text(job, "kind"), field_whole(job, "size"),
               field_whole(job, "least"), field_whole(job, "greatest"));
        print_figure(job, "efficiency", 10, 2);
        print_figure(job, "cap", 7, 1);
        print_figure(job, "arrived", 8, 1);
        print_figure(job, "started", 8, 1);
        print_figure(job, "ended", 8, 1);
        putchar('\n');
    }
}

int sched_control(int argc, char **argv) {
    static const struct option known[] = {{"queue", required_argument, nullptr, QUEUE},
                                          {"json", no_argument, nullptr, JSON},
                                          {"help", no_argument, nullptr, 'h'},
                                          {0}};
    const char *verb = *argv, *name = DEFAULT_QUEUE;
    struct problem problem;
    bool json = false;
    for (int option;
         (option = option_next("sched", argc, argv, ":h", known, &problem)) != NO_MORE_OPTIONS;) {
        if (option == 'h')
            return sched_help();
        if (option == BAD_OPTION || (option == QUEUE && !queue_check_name(optarg, &problem)))
            return command_fail(EXIT_USAGE, "%s", problem.text);
        name = option == QUEUE ? optarg : name;
        json |= option == JSON;
    }
    const bool named = !strcmp(verb, "cancel");
    if (argc - optind != named)
        return command_fail(EXIT_USAGE, "sched %s takes %s; see tern sched --help", verb,
                            named ? "one job's name" : "only options");
    if (named && !check_job_name(argv[optind], &problem))
        return command_fail(EXIT_USAGE, "%s", problem.text);
    json_t *answer = ask_queue(name, json_pack("{ss ss*}", "is", verb, "job", argv[optind]));
    if (!answer)
        return EXIT_FAILURE;
    if (json) {
        json_dumpf(answer, stdout, JSON_REAL_PRECISION(10));
        putchar('\n');
    } else if (!strcmp(verb, "status")) {
        print_status(answer);
    }
    json_decref(answer);
    return EXIT_SUCCESS;
}
