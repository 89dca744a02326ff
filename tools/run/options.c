#include "tools/run/options.h"
#include "tools/option.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USAGE "run takes -n RANKS and a program; see tern run --help"

static constexpr int DEFAULT_TIMEOUT = 10;
static constexpr int LONGEST_TIMEOUT = 86400;
static constexpr double SHORTEST_TIMEOUT = 0.2;

enum {
    JOB = 256,
    HOSTS,
    SPARES,
    RSH,
    LAUNCHER,
    STORE,
    TIMEOUT,
    NO_STANDBY,
    MIN_RANKS,
    MAX_RANKS,
    SCHEDULED
};

static const struct option known[] = {
    {"job", required_argument, nullptr, JOB},
    {"hosts", required_argument, nullptr, HOSTS},
    {"spares", required_argument, nullptr, SPARES},
    {"rsh", required_argument, nullptr, RSH},
    {"launcher", required_argument, nullptr, LAUNCHER},
    {"store", required_argument, nullptr, STORE},
    {"timeout", required_argument, nullptr, TIMEOUT},
    {"no-standby", no_argument, nullptr, NO_STANDBY},
    {"min-ranks", required_argument, nullptr, MIN_RANKS},
    {"max-ranks", required_argument, nullptr, MAX_RANKS},
    {"scheduled", no_argument, nullptr, SCHEDULED},
    {"help", no_argument, nullptr, 'h'},
    {0},
};

void options_print_help(void) {
    printf("Usage: tern run -n RANKS [OPTIONS] PROGRAM [ARGUMENTS]\n\n"
           "Runs a Tern program, and carries it through the loss of processes and hosts.\n\n"
           "  -n RANKS             how many processes (under Slurm, the job's tasks)\n"
           "  --job NAME           for tern status and the other commands (the program's name)\n"
           "  --hosts A,B:2,...    where to run, with the most ranks for a host (this host,\n"
           "                       or the nodes of a Slurm allocation)\n"
           "  --spares C,...       hosts that take the place of lost ones\n"
           "  --rsh PROGRAM        runs a command on another host (ssh; under Slurm, srun)\n"
           "  --launcher PROGRAM   mpiexec (the one of the program's MPI)\n"
           "  --store DIR          a directory on each host for checkpoint copies (memory)\n"
           "  --timeout SECONDS    after which a silent rank or host is given up (%d)\n"
           "  --no-standby         keep no second set of processes ready; recovery is slower\n"
           "  --min-ranks N, --max-ranks N   refuse to be resized or masked past these\n"
           "  --scheduled          leave the program's wishes for a size to a scheduler\n\n"
           "Tern's own flags go among the program's arguments: see PROGRAM --tern-help.\n",
           DEFAULT_TIMEOUT);
}

static bool read_ranks(const char *what, char *text, int *ranks, struct problem *problem) {
    long long number;
    const bool good = read_whole(what, text, 1, MOST_RANKS, &number, problem);
    *ranks = (int)number;
    return good;
}

static bool is_this_host(const struct run_options *options, const char *name) {
    const size_t length = strlen(name);
    return !strcasecmp(name, "localhost") || !strcmp(name, "127.0.0.1") ||
           (!strncasecmp(name, options->this_host, length) &&
            strchr(".", options->this_host[length]));
}

size_t options_find_host(const struct run_options *options, const char *name) {
    size_t at = 0;
    while (at < options->hosts && strcasecmp(options->shares[at].host, name) != 0 &&
           !(options->shares[at].local && is_this_host(options, name)))
        at++;
    return at;
}

static bool add_host(struct run_options *options, char *item, enum role role,
                     struct problem *problem) {
    struct share share = {.role = role, .listed = role == ROLE_WORKER};
    char *colon = role == ROLE_WORKER ? strchr(item, ':') : nullptr;
    if (colon)
        *colon = 0;
    share.host = trim(item);
    if (!is_plain_name(share.host, LONGEST_HOST_NAME))
        return problem_set(
            problem, "'%.80s' is no host name: use up to %d letters, digits, '.', '_' and '-'",
            share.host, LONGEST_HOST_NAME);
    if (colon && !read_ranks("a host's colon", colon + 1, &share.ranks, problem))
        return false;
    share.local = is_this_host(options, share.host);
    share.limit = share.ranks;
    const size_t other = options_find_host(options, share.host);
    if (other < options->hosts)
        return problem_set(problem, "host %s is named twice; write %s:2 for two ranks there",
                           share.host, options->shares[other].host);
    if (options->hosts == MOST_HOSTS)
        return problem_set(problem, "a job can have at most %d hosts", MOST_HOSTS);
    options->shares[options->hosts++] = share;
    return true;
}

/* Line ends divide hosts too, so that a host file's contents can be given. */
bool options_add_hosts(struct run_options *options, char *list, enum role role,
                       struct problem *problem) {
    const size_t before = options->hosts;
    for (char *item; (item = strsep(&list, ",\n"));)
        if (*trim(item) && !add_host(options, item, role, problem))
            return false;
    return options->hosts > before || problem_set(problem, "the list of hosts is empty");
}

static bool read_timeout(char *text, double *timeout, struct problem *problem) {
    char *end;
    *timeout = strtod(trim(text), &end);
    return (!*end && *timeout >= SHORTEST_TIMEOUT && *timeout <= LONGEST_TIMEOUT) ||
           problem_set(problem, "--timeout takes seconds from %g to %d, not '%.80s'",
                       SHORTEST_TIMEOUT, LONGEST_TIMEOUT, text);
}

static bool set_job(struct run_options *options, const char *given, struct problem *problem) {
    char *copy = formatted("%s", given);
    const char *name = trim(copy);
    const bool good = check_job_name(name, problem) &&
                      (!*options->job || !strcmp(options->job, name) ||
                       problem_set(problem, "the job is named both %s and %s", options->job, name));
    if (good)
        snprintf(options->job, sizeof options->job, "%s", name);
    free(copy);
    return good;
}

static bool take(struct run_options *options, int option, const char *word,
                 struct problem *problem) {
    switch (option) {
    case 'n':
        return read_ranks("-n", optarg, &options->ranks, problem);
    case JOB:
        return set_job(options, optarg, problem);
    case HOSTS:
    case SPARES:
        return options_add_hosts(options, optarg, option == HOSTS ? ROLE_WORKER : ROLE_SPARE,
                                 problem);
    case RSH:
        options->rsh = optarg;
        return true;
    case LAUNCHER:
        options->launcher = optarg;
        return true;
    case STORE:
        options->store = optarg;
        return *optarg || problem_set(problem, "--store takes a directory");
    case TIMEOUT:
        return read_timeout(optarg, &options->timeout, problem);
    case NO_STANDBY:
        options->no_standby = true;
        return true;
    case MIN_RANKS:
        return read_ranks("--min-ranks", optarg, &options->least, problem);
    case MAX_RANKS:
        return read_ranks("--max-ranks", optarg, &options->greatest, problem);
    case SCHEDULED:
        options->scheduled = true;
        return true;
    case 'h':
        options->help = true;
        return true;
    default:
        if (starts_with(word, "--tern-"))
            problem_set(problem, "unknown option '%.80s'; Tern's flags go after the program", word);
        return false;
    }
}

static bool name_job(struct run_options *options, struct problem *problem) {
    static const char FLAG[] = "--tern-job";
    for (char **word = options->command + 1; *word && strcmp(*word, "--") != 0; word++) {
        const char *rest = starts_with(*word, FLAG) ? *word + strlen(FLAG) : "other";
        const char *name = *rest == '=' ? rest + 1 : *rest ? nullptr : word[1];
        if (name && !set_job(options, name, problem))
            return false;
    }
    if (*options->job)
        return true;
    const char *inherited = getenv("TERN_JOB");
    if (inherited && *inherited)
        return set_job(options, inherited, problem);
    snprintf(options->job, sizeof options->job, "%s", base_name(*options->command));
    for (char *at = options->job; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == options->job || !strchr(".-", *at)))
            *at = '_';
    return true;
}

bool options_admit(const struct run_options *options, struct share *share,
                   struct problem *problem) {
    const struct allocation *allocation = &options->allocation;
    size_t at = slurm_find_node(allocation, share->host);
    for (size_t i = 0; share->local && i < allocation->nodes.count; i++)
        if (is_this_host(options, allocation->nodes.at[i]))
            at = i;
    if (at == allocation->nodes.count)
        return !allocation->number || options->rsh ||
               problem_set(problem, "%s is not among the nodes that Slurm job %s holds",
                           share->host, allocation->id);
    share->host = allocation->nodes.at[at];
    if (share->listed && !share->limit)
        share->ranks = share->limit = allocation->slots[at];
    return true;
}

static bool has_worker(const struct run_options *options) {
    for (size_t i = 0; i < options->hosts; i++)
        if (options->shares[i].role == ROLE_WORKER)
            return true;
    return false;
}

static bool take_allocation(struct run_options *options, struct problem *problem) {
    const struct allocation *allocation = &options->allocation;
    const bool named = has_worker(options);
    const char *task = getenv("SLURM_PROCID");
    if (!named && task && strcmp(task, "0") != 0)
        return problem_set(problem, "tern run starts the ranks itself; run it once, without srun");
    for (size_t i = 0; !named && i < allocation->nodes.count; i++)
        if (allocation->slots[i] &&
            options_find_host(options, allocation->nodes.at[i]) == options->hosts &&
            !add_host(options, allocation->nodes.at[i], ROLE_WORKER, problem))
            return false;
    for (size_t i = 0; i < options->hosts; i++)
        if (!options_admit(options, &options->shares[i], problem))
            return false;
    if (!has_worker(options))
        return problem_set(problem, "Slurm job %s has no node left for ranks", allocation->id);
    for (size_t i = 0, all = !options->ranks; all && i < options->hosts; i++) {
        const int sum = options->ranks + options->shares[i].limit;
        options->ranks = sum < options->greatest ? sum : options->greatest;
    }
    return true;
}

static bool place(struct run_options *options, struct problem *problem) {
    const int ranks = options->ranks;
    const bool worker = has_worker(options);
    bool local = false;
    for (size_t i = 0; i < options->hosts; i++)
        local |= options->shares[i].local;
    if (!worker && local)
        return problem_set(problem, "this host can't be a spare unless --hosts names others");
    if (!local)
        options->shares[options->hosts++] = (struct share){.host = options->this_host,
                                                           .role = worker ? ROLE_HEAD : ROLE_WORKER,
                                                           .listed = !worker,
                                                           .local = true};
    const int left = policy_place(options->shares, options->hosts, ranks);
    return !left || problem_set(problem, "%s has room for %d ranks, and -n asks for %d",
                                options->allocation.number ? "the allocation" : "--hosts",
                                ranks - left, ranks);
}

bool options_place(struct run_options *options, struct problem *problem) {
    if (options->allocation.number && !take_allocation(options, problem))
        return false;
    if (!options->ranks)
        return problem_set(problem, USAGE);
    if (options->ranks < options->least || options->ranks > options->greatest)
        return problem_set(problem, "-n %d is not within --min-ranks %d and --max-ranks %d",
                           options->ranks, options->least, options->greatest);
    return place(options, problem);
}

bool options_parse(struct run_options *options, int argc, char **argv, struct problem *problem) {
    options->timeout = DEFAULT_TIMEOUT;
    options->least = 1;
    options->greatest = MOST_RANKS;
    if (slurm_this_node())
        snprintf(options->this_host, sizeof options->this_host, "%s", slurm_this_node());
    else if (gethostname(options->this_host, LONGEST_HOST_NAME) ||
             !is_plain_name(options->this_host, LONGEST_HOST_NAME))
        snprintf(options->this_host, sizeof options->this_host, "localhost");
    for (int option, at = optind;
         (option = option_next("run", argc, argv, "+:hn:", known, problem)) != NO_MORE_OPTIONS;
         at = optind)
        if (!take(options, option, argv[at], problem))
            return false;
    if (options->help)
        return true;
    if (optind == argc)
        return problem_set(problem, USAGE);
    options->command = argv + optind;
    return name_job(options, problem);
}
