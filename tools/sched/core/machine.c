#include "tools/sched/core/machine.h"

#include "runtime/link/home.h"
#include "tools/sched/core/options.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NODES = 4096, LONGEST_NODE_NAME = 128 };

static bool add_node(struct machine *machine, char *item, struct problem *problem) {
    const char *name = trim(strsep(&item, ":"));
    int cores;
    if (!item || !is_plain_name(name, LONGEST_NODE_NAME))
        return problem_set(problem,
                           "--hosts takes names with their cores, as in a:4,b:8; '%.80s' "
                           "isn't one",
                           name);
    if (!read_count("a host's colon", item, MOST_NODE_CORES, &cores, problem))
        return false;
    if (machine_find(machine, name))
        return problem_set(problem, "host %s is named twice", name);
    if (machine->count == MOST_NODES)
        return problem_set(problem, "a queue can have at most %d hosts", MOST_NODES);
    machine->nodes = must(reallocarray(machine->nodes, machine->count + 1, sizeof *machine->nodes));
    machine->nodes[machine->count++] = (struct node){formatted("%s", name), cores, cores};
    return true;
}

bool machine_add(struct machine *machine, char *list, struct problem *problem) {
    for (char *item; (item = strsep(&list, ",\n"));)
        if (*trim(item) && !add_node(machine, item, problem))
            return false;
    return machine->count || problem_set(problem, "the list of hosts is empty");
}

void machine_free(struct machine *machine) {
    for (size_t i = 0; i < machine->count; i++)
        free(machine->nodes[i].name);
    free(machine->nodes);
}

struct node *machine_find(const struct machine *machine, const char *name) {
    for (size_t i = 0; i < machine->count; i++)
        if (!strcasecmp(machine->nodes[i].name, name))
            return &machine->nodes[i];
    return nullptr;
}

int machine_cores(const struct machine *machine) {
    int cores = 0;
    for (size_t i = 0; i < machine->count; i++)
        cores += machine->nodes[i].cores;
    return cores;
}

int machine_ranks(const struct machine *machine, const int *placement) {
    int ranks = 0;
    for (size_t i = 0; i < machine->count; i++)
        ranks += placement[i];
    return ranks;
}

/* A host that the job has already; else the tightest that holds the rest; else the emptiest. */
static size_t next_to_fill(const struct machine *machine, const int *placement, int missing) {
    size_t best = 0;
    for (size_t i = 0; i < machine->count; i++) {
        const int room = machine->nodes[i].unused, best_room = machine->nodes[best].unused;
        if (placement[i] && room > 0)
            return i;
        if (best_room < missing ? room > best_room : room >= missing && room < best_room)
            best = i;
    }
    return best;
}

static size_t next_to_leave(const struct machine *machine, const int *placement) {
    size_t best = 0;
    for (size_t i = 0; i < machine->count; i++)
        if (placement[i] && (!placement[best] || placement[i] <= placement[best]))
            best = i;
    return best;
}

bool machine_fit(struct machine *machine, int *placement, int size) {
    int missing = size - machine_ranks(machine, placement), room = 0;
    for (size_t i = 0; i < machine->count; i++)
        room += machine->nodes[i].unused > 0 ? machine->nodes[i].unused : 0;
    if (missing > room)
        return false;
    while (missing > 0) {
        const size_t host = next_to_fill(machine, placement, missing);
        struct node *node = &machine->nodes[host];
        const int taken = node->unused < missing ? node->unused : missing;
        placement[host] += taken;
        node->unused -= taken;
        missing -= taken;
    }
    while (missing < 0) {
        int *ranks = &placement[next_to_leave(machine, placement)];
        const int given = *ranks < -missing ? *ranks : -missing;
        *ranks -= given;
        missing += given;
    }
    return true;
}

char *machine_list(const struct machine *machine, const int *placement) {
    char *list = nullptr;
    size_t length;
    FILE *text = must(open_memstream(&list, &length));
    for (size_t i = 0; i < machine->count; i++)
        if (placement[i])
            fprintf(text, "%s%s:%d", ftell(text) ? "," : "", machine->nodes[i].name, placement[i]);
    fclose(text);
    return list;
}
