/* `tern list`: the user's jobs that can be reached from this host. */
#include "runtime/link/home.h"
#include "tools/command.h"
#include "tools/control/request.h"
#include "tools/option.h"

#include <dirent.h>
#include <string.h>

static constexpr double ANSWER_SECONDS = 2;

static int is_job(const struct dirent *entry) {
    return is_plain_name(entry->d_name, LONGEST_JOB_NAME);
}

/* nullptr if it has just ended. */
static json_t *status_of(const char *job) {
    struct problem problem;
    struct channel channel;
    if (!request_send(&channel, job, json_pack("{ss}", "is", "status"), &problem))
        return nullptr;
    json_t *status = request_await(&channel, job, ANSWER_SECONDS, &problem);
    if (!status && !channel.ended)
        status = json_pack("{ss ss}", "job", job, "state", "silent");
    channel_close(&channel);
    json_object_del(status, "is");
    return status;
}

static json_t *find_jobs(void) {
    json_t *jobs = json_array();
    char *home = home_path("");
    struct dirent **entries = nullptr;
    const int count = scandir(home, &entries, is_job, alphasort);
    for (int i = 0; i < count; i++) {
        json_array_append_new(jobs, status_of(entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    free(home);
    return jobs;
}

static void print_table(const json_t *jobs) {
    printf("%-20s %-10s %6s %6s %10s %10s %9s\n", "job", "state", "ranks", "active", "step",
           "efficiency", "seconds");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        printf("%-20s %-10s %6lld %6lld %10lld %9.0f%% %9.1f\n", field_text(job, "job"),
               field_text(job, "state"), field_whole(job, "size"), field_whole(job, "active"),
               field_whole(job, "step"), 100 * field_real(job, "efficiency"),
               field_real(job, "seconds"));
    }
}

int list_main(int argc, char **argv) {
    static const struct option known[] = {
        {"json", no_argument, nullptr, 'j'}, {"help", no_argument, nullptr, 'h'}, {0}};
    bool json = false;
    struct problem problem;
    for (int option;
         (option = option_next(*argv, argc, argv, ":h", known, &problem)) != NO_MORE_OPTIONS;
         json = true) {
        if (option == 'h')
            return puts("Usage: tern list [--json]\n\nShows your jobs that have their socket on "
                        "this host. --json gives the status of each.") < 0;
        if (option == BAD_OPTION)
            return command_fail(EXIT_USAGE, "%s", problem.text);
    }
    if (optind < argc)
        return command_fail(EXIT_USAGE, "list takes no '%s'; see tern list --help", argv[optind]);
    json_t *jobs = find_jobs();
    if (json) {
        json_dumpf(jobs, stdout, JSON_REAL_PRECISION(6));
        putchar('\n');
    } else {
        print_table(jobs);
    }
    json_decref(jobs);
    return EXIT_SUCCESS;
}
