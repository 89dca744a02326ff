#include "tools/sched/core/spec.h"

#include "tools/option.h"
#include "tools/sched/core/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { JOB = 256, QUEUE, FIXED, PREFER, AT, ESTIMATE, LIMIT, ENV };

static const struct option known[] = {
    {"job", required_argument, nullptr, JOB},
    {"queue", required_argument, nullptr, QUEUE},
    {"moldable", no_argument, nullptr, FIXED},
    {"prefer", required_argument, nullptr, PREFER},
    {"at", required_argument, nullptr, AT},
    {"estimate", required_argument, nullptr, ESTIMATE},
    {"limit", required_argument, nullptr, LIMIT},
    {"env", required_argument, nullptr, ENV},
    {"help", no_argument, nullptr, 'h'},
    {0},
};

/* What a word processor makes of spaces, dashes and quotes. */
static bool is_typeset(const char *text) {
    static const char *const marks[] = {"\u00a0", "\u2013", "\u2014", "\u2018",
                                        "\u2019", "\u201c", "\u201d"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (starts_with(text, marks[i]))
            return true;
    return false;
}

static bool read_word(const char **line, char *word, struct problem *problem) {
    const char *at = *line;
    char quote = 0;
    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (!quote && strchr("|&;<>", *at))
            return problem_set(problem,
                               "no shell reads this line; put '%c' in quotes if it is text", *at);
        if (!quote && is_typeset(at))
            return problem_set(problem,
                               "there is a typographic quote, dash or space at '%.20s'; "
                               "use the plain one, or put it in quotes",
                               at);
        if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote = (char)(quote ? 0 : *at);
            continue;
        }
        const bool escape = *at == '\\' && (!quote || (quote == '"' && strchr("\\\"", at[1])));
        if (escape && !*++at)
            return problem_set(problem, "the line ends in a backslash; a job takes one line");
        *word++ = *at;
    }
    *word = 0;
    *line = at;
    return !quote || problem_set(problem, "the closing %c is missing", quote);
}

bool spec_split(const char *line, struct words *words, struct problem *problem) {
    char *word = must(malloc(strlen(line) + 1));
    bool good = true;
    while (good && *line && *line != '#') {
        if (isspace((unsigned char)*line))
            line++;
        else if ((good = read_word(&line, word, problem)))
            words_add(words, "%s", word);
    }
    free(word);
    return good;
}

static bool read_sizes(struct demand *demand, const char *text, struct problem *problem) {
    char *least = formatted("%s", text), *greatest = least;
    strsep(&greatest, "-");
    const bool good =
        read_count("-n", least, MOST_CORES, &demand->least, problem) &&
        read_count("-n", greatest ? greatest : least, MOST_CORES, &demand->greatest, problem) &&
        demand->least <= demand->greatest;
    free(least);
    return good || problem_set(problem,
                               "-n takes a number of ranks from 1, or a range such as "
                               "2-8, not '%.80s'",
                               text);
}

static bool read_name(char name[LONGEST_JOB_NAME + 1], const char *text, struct problem *problem) {
    snprintf(name, LONGEST_JOB_NAME + 1, "%s", text);
    return check_job_name(text, problem);
}

static bool read_span(const char *what, char *text, double *seconds, struct problem *problem) {
    return read_duration(what, text, seconds, problem) &&
           (*seconds > 0 || problem_set(problem, "%s takes a time above 0", what));
}

static bool take(struct spec *spec, int option, double *estimate, struct problem *problem) {
    switch (option) {
    case 'n':
        return read_sizes(&spec->demand, optarg, problem);
    case JOB:
    case QUEUE:
        return read_name(option == JOB ? spec->name : spec->queue, optarg, problem);
    case FIXED:
        spec->demand.kind = MOLDABLE;
        return true;
    case PREFER:
        return read_count("--prefer", optarg, MOST_CORES, &spec->demand.wanted, problem);
    case AT:
        return read_duration("--at", optarg, &spec->at, problem);
    case ESTIMATE:
        return read_span("--estimate", optarg, estimate, problem);
    case LIMIT:
        return read_span("--limit", optarg, &spec->limit, problem);
    case ENV:
        words_add(&spec->settings, "%s", optarg);
        return (*optarg != '=' && strchr(optarg, '=')) ||
               problem_set(problem, "--env takes NAME=VALUE, not '%.80s'", optarg);
    case 'h':
        return spec->help = true;
    default:
        return false;
    }
}

static bool settle(struct spec *spec, double estimate, struct problem *problem) {
    struct demand *demand = &spec->demand;
    if (!demand->least || !spec->command.count)
        return problem_set(problem, "a job is -n RANKS, other options, and then a program; see "
                                    "tern sched --help");
    if (demand->least == demand->greatest)
        demand->kind = RIGID;
    if (demand->wanted && (demand->kind != MALLEABLE || demand->wanted < demand->least ||
                           demand->wanted > demand->greatest))
        return problem_set(problem, "--prefer takes a size within a malleable job's range");
    if (!demand->wanted)
        demand->wanted = demand->greatest;
    demand->work = (isfinite(estimate) ? estimate : spec->limit) * demand->wanted;
    return true;
}

bool spec_parse(struct spec *spec, const struct words *words, struct problem *problem) {
    *spec = (struct spec){.demand = {.kind = MALLEABLE, .efficiency = 1}, .limit = INFINITY};
    const int count = (int)words->count;
    double estimate = INFINITY;
    bool good = true;
    optind = 0;
    for (int option; good && (option = option_next("sched", count, words->at, "+:hn:", known,
                                                   problem)) != NO_MORE_OPTIONS;)
        good = take(spec, option, &estimate, problem);
    for (int i = optind; good && i < count; i++)
        words_add(&spec->command, "%s", words->at[i]);
    if (good && (spec->help || settle(spec, estimate, problem)))
        return true;
    spec_free(spec);
    return false;
}

void spec_free(struct spec *spec) {
    words_free(&spec->command);
    words_free(&spec->settings);
}
