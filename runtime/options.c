#include "runtime/options/flag.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char PREFIX[] = "--tern-";

static bool set_lb(struct options *options, const char *text) {
    return flag_read_text(text, options->lb, sizeof options->lb);
}

static bool set_lb_period(struct options *options, const char *text) {
    options->lb_period = 0;
    return !strcasecmp(text, "auto") || flag_read_number(text, 1, INT64_MAX, &options->lb_period);
}

static bool set_lb_memory(struct options *options, const char *text) {
    const bool good = flag_read_number(text, 1, UINT32_MAX, &options->lb_memory);
    options->lb_memory <<= 20;
    return good;
}

static bool set_lb_dump(struct options *options, const char *text) {
    return flag_read_text(text, options->lb_dump, sizeof options->lb_dump);
}

static bool set_lb_log(struct options *options, const char *text) {
    return flag_read_either(text, "0", "1", &options->lb_log);
}

static bool set_checkpoint(struct options *options, const char *text) {
    bool off;
    if (!flag_read_either(text, "auto", "off", &off))
        return flag_read_real(text, 1e-3, 1e9, &options->checkpoint_seconds);
    options->checkpoint_seconds = off ? CHECKPOINT_OFF : CHECKPOINT_AUTO;
    return true;
}

static bool set_mtbf(struct options *options, const char *text) {
    return flag_read_real(text, 1e-3, 1e9, &options->mtbf);
}

static bool set_checkpoint_dir(struct options *options, const char *text) {
    return flag_read_text(text, options->checkpoint_dir, sizeof options->checkpoint_dir);
}

static bool set_restart(struct options *options, const char *text) {
    return flag_read_text(text, options->restart, sizeof options->restart);
}

static bool set_job(struct options *options, const char *text) {
    return is_plain_name(text, LONGEST_JOB_NAME) &&
           flag_read_text(text, options->job, sizeof options->job);
}

static bool set_chaos(struct options *options, const char *text) {
    options->chaos = true;
    return flag_read_number(text, 0, UINT64_MAX, &options->chaos_seed);
}

static bool set_transport(struct options *options, const char *text) {
    return flag_read_either(text, "auto", "mpi", &options->only_mpi);
}

static bool set_bind(struct options *options, const char *text) {
    return flag_read_either(text, "auto", "none", &options->unbound);
}

static bool set_counter_start(struct options *options, const char *text) {
    return flag_read_number(text, 0, (uint64_t)1 << 38, &options->counter_start);
}

static bool set_help(struct options *options, const char *text) {
    return flag_read_either(text, "0", "1", &options->help);
}

static const struct flag main_flags[] = {
    {"tern-lb", "STRATEGY", set_lb, "a strategy's name",
     "auto (default), none, greedy, refine, graph, diffuse, spread, rotate, or the program's own"},
    {"tern-lb-period", "auto|STEPS", set_lb_period, "auto or a number of steps from 1 up",
     "when to balance; auto (default) does when it would pay"},
    {"tern-lb-memory", "MIB", set_lb_memory, "a number of mebibytes from 1 up",
     "the most serialised state that balancing may put on a rank; default no limit"},
    {"tern-lb-dump", "DIR", set_lb_dump, "a directory",
     "write the loads at each balancing step and at the end, for tern replay"},
    {"tern-lb-log", nullptr, set_lb_log, "0 or 1",
     "print each balancing decision, its reason and its gain, on standard error"},
    {"tern-checkpoint", "auto|off|SECONDS", set_checkpoint, "auto, off, or seconds from 0.001 up",
     "how often to checkpoint, under tern run or with a directory; default auto"},
    {"tern-mtbf", "SECONDS", set_mtbf, "seconds from 0.001 up",
     "the job's mean time between failures, for auto; default an hour, or what is observed"},
    {"tern-checkpoint-dir", "DIR", set_checkpoint_dir, "a directory",
     "keep checkpoints on disk too, and save there on SIGTERM"},
    {"tern-restart", "DIR", set_restart, "a directory",
     "start from the newest checkpoint there, on any number of ranks"},
    {"tern-job", "NAME", set_job, "up to 64 letters, digits, '.', '_' and '-'",
     "the name that the tern command finds the job by"},
    {0},
};

static const struct flag last_flags[] = {
    {"tern-chaos", "SEED", set_chaos, "a whole number from 0 up",
     "shuffle delivery, and serialise and move objects at random, to expose a program's bugs"},
    {"tern-transport", "auto|mpi", set_transport, "auto or mpi",
     "mpi: use MPI within a host too, instead of shared memory"},
    {"tern-bind", "auto|none", set_bind, "auto or none",
     "auto (default) divides the given cores among a host's ranks, if there are enough"},
    {"tern-counter-start", "N", set_counter_start, "a number from 0 to 2^38",
     "start Tern's own counters at N, to test large counts"},
    {"tern-help", nullptr, set_help, "0 or 1", "print this and exit"},
    {0},
};

enum { MOST_FLAGS = 64 };

/* nullptr past the last. */
static const struct flag *flag_at(size_t position) {
    static const struct flag *const lists[] = {main_flags, power_flags, report_flags, tuning_flags,
                                               last_flags};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct flag *flag = lists[i]; flag->name; flag++)
            if (!position--)
                return flag;
    return nullptr;
}

/* Spaces and line ends creep into job scripts. */
static bool apply(struct options *options, const struct flag *flag, const char *value) {
    char *copy = formatted("%s", value);
    const bool good = flag->set(options, trim(copy));
    free(copy);
    return good;
}

static void complain(struct text *problem, const char *dashes, const char *name, const char *value,
                     const struct flag *flag) {
    if (!problem->length)
        text_add(problem, "bad value \"%.80s\" for %s%s: expected %s", value, dashes, name,
                 flag->expected);
}

static void read_environment(struct options *options, struct text *problem) {
    const struct flag *flag;
    for (size_t at = 0; (flag = flag_at(at)); at++) {
        char name[32] = "";
        for (size_t i = 0; flag->name[i]; i++)
            name[i] = (char)(flag->name[i] == '-' ? '_' : toupper(flag->name[i]));
        const char *value = getenv(name);
        if (value && *value && !apply(options, flag, value))
            complain(problem, "", name, value, flag);
    }
}

/* Reads the flag in words[1], and returns how many words it took. */
static int read_flag(struct options *options, int count, char **words, struct text *problem) {
    struct option known[MOST_FLAGS + 1] = {};
    const struct flag *flag;
    for (size_t i = 0; i < MOST_FLAGS && (flag = flag_at(i)); i++)
        known[i] = (struct option){flag->name, flag->value ? required_argument : optional_argument,
                                   nullptr, 0};
    int index = 0;
    optind = 0;
    const int found = getopt_long(count, words, "+:", known, &index);
    if (found == 0) {
        const char *value = optarg ? optarg : "1";
        flag = flag_at((size_t)index);
        if (!apply(options, flag, value))
            complain(problem, "--", flag->name, value, flag);
    } else if (!problem->length) {
        text_add(problem,
                 found == ':' ? "%.80s needs a value; see --tern-help"
                              : "unknown flag %.80s; --tern-help lists the flags",
                 words[1]);
    }
    const int taken = optind - 1;
    optind = 0; /* so that the program's own getopt starts afresh */
    return taken;
}

void options_read(struct options *options, int *argc, char **argv, struct text *problem) {
    *options = (struct options){.lb = "auto"};
    read_environment(options, problem);
    const struct options before_flags = *options;
    int kept = MIN_OF(*argc, 1);
    bool ended = false;
    for (int at = kept; at < *argc;) {
        ended |= !strcmp(argv[at], "--");
        if (!ended && !strncmp(argv[at], PREFIX, strlen(PREFIX)))
            at += read_flag(options, MIN_OF(*argc - at + 1, 3), argv + at - 1, problem);
        else
            argv[kept++] = argv[at++];
    }
    argv[kept] = nullptr;
    *argc = kept;
    options->lb_is_variable = !strcmp(options->lb, before_flags.lb);
}

void options_print_help(FILE *to) {
    (void)fprintf(to, "Tern's flags. Each can be set in the environment too: --tern-lb-period as "
                      "TERN_LB_PERIOD.\n\n");
    const struct flag *flag;
    for (size_t at = 0; (flag = flag_at(at)); at++)
        (void)fprintf(to, "  --%s%s%s\n      %s\n", flag->name, flag->value ? "=" : "",
                      flag->value ? flag->value : "", flag->help);
}
