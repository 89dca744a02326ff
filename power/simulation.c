#include "power/simulation.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 16 << 20, BUILT_IN_STATES = 7 };

static constexpr double BADLY_COOLED = 3.1;

static struct simulation usual_chip(void) {
    struct simulation chip = {.ladder.count = BUILT_IN_STATES,
                              .silicon = 1,
                              .ambient = 35,
                              .degrees_a_watt = 1.2,
                              .time_constant = 2,
                              .sensitivity = 1};
    for (int state = 0; state < BUILT_IN_STATES; state++)
        chip.ladder.states[state].hertz = 1.2e9 + 0.3e9 * state;
    ladder_guess_watts(&chip.ladder, 20);
    return chip;
}

static bool read_number(const json_t *json, const char *name, double least, double most,
                        double *number, struct problem *problem) {
    *number = json_number_value(json);
    return (json_is_number(json) && *number >= least && *number <= most) ||
           problem_set(problem, "\"%.80s\" must be a number from %g to %g", name, least, most);
}

static int compare_states(const void *first, const void *second) {
    const struct state *a = first, *b = second;
    return (a->hertz > b->hertz) - (a->hertz < b->hertz);
}

static bool read_states(const json_t *list, struct ladder *ladder, struct problem *problem) {
    const size_t count = json_array_size(list);
    if (count < 1 || count > LADDER_MOST_STATES)
        return problem_set(problem, "\"states\" must be a list of 1 to %d states",
                           LADDER_MOST_STATES);
    ladder->count = (int)count;
    for (size_t i = 0; i < count; i++) {
        const json_t *json = json_array_get(list, i);
        struct state *state = &ladder->states[i];
        if (!read_number(json_object_get(json, "ghz"), "ghz", 0.1, 20, &state->hertz, problem) ||
            !read_number(json_object_get(json, "watts"), "watts", 0.01, 1e4, &state->watts,
                         problem))
            return false;
        if (json_object_size(json) != 2)
            return problem_set(problem, "a state has only \"ghz\" and \"watts\"");
        state->hertz *= 1e9;
    }
    qsort(ladder->states, count, sizeof *ladder->states, compare_states);
    return true;
}

static bool check_ladder(const struct ladder *ladder, struct problem *problem) {
    struct state below = {0, ladder->idle_watts};
    for (int i = 0; i < ladder->count; below = ladder->states[i++])
        if (ladder->states[i].hertz <= below.hertz || ladder->states[i].watts <= below.watts)
            return problem_set(problem,
                               "the state of %g GHz must be the only one of its frequency, and "
                               "draw more than slower ones and than \"idle_watts\"",
                               ladder->states[i].hertz / 1e9);
    return true;
}

static bool read_entries(json_t *entries, struct problem *problem) {
    if (!json_is_object(entries))
        return problem_set(problem, "\"entries\" must be an object of names and sensitivities");
    const char *name;
    const json_t *value;
    json_object_foreach(entries, name, value) {
        if (!read_number(value, name, 0, 1, &(double){0}, problem))
            return false;
    }
    return true;
}

static bool read_field(struct simulation *chip, const char *name, json_t *value,
                       struct problem *problem) {
    const struct {
        const char *name;
        double least, most, *to;
    } numbers[] = {{"ambient_c", 1, 100, &chip->ambient},
                   {"c_per_watt", 0, 100, &chip->degrees_a_watt},
                   {"time_constant_s", 0.001, 1e4, &chip->time_constant},
                   {"idle_watts", 0, 1e4, &chip->ladder.idle_watts},
                   {"silicon", 0.1, 10, &chip->silicon},
                   {"sensitivity", 0, 1, &chip->sensitivity}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!strcmp(name, numbers[i].name))
            return read_number(value, name, numbers[i].least, numbers[i].most, numbers[i].to,
                               problem);
    if (!strcmp(name, "states"))
        return read_states(value, &chip->ladder, problem);
    if (!strcmp(name, "entries"))
        return read_entries(chip->entries = value, problem);
    return problem_set(
        problem,
        "unknown field \"%.80s\"; a chip has ambient_c, c_per_watt, time_constant_s, "
        "idle_watts, silicon, states, sensitivity and entries",
        name);
}

static bool read_chip(struct simulation *chip, json_t *json, bool is_machine,
                      struct problem *problem) {
    if (!json_is_object(json))
        return problem_set(problem, "the machine and each of its chips must be an object");
    const char *name;
    json_t *value;
    json_object_foreach(json, name, value) {
        if (!(is_machine && !strcmp(name, "chips")) && !read_field(chip, name, value, problem))
            return false;
    }
    return check_ladder(&chip->ladder, problem);
}

/* Every process checks every chip, so that a mistake shows at any size of job. */
static bool read_machine(struct simulation *own, json_t *json, int process,
                         struct problem *problem) {
    if (!read_chip(own, json, true, problem))
        return false;
    const struct simulation usual = *own;
    const json_t *chips = json_object_get(json, "chips");
    if (chips && !json_is_array(chips))
        return problem_set(problem, "\"chips\" must be a list");
    for (size_t i = 0; i < json_array_size(chips); i++) {
        struct simulation chip = usual;
        struct problem cause;
        if (!read_chip(&chip, json_array_get(chips, i), false, &cause))
            return problem_set(problem, "chip %zu: %s", i, cause.text);
        if (i == (size_t)process)
            *own = chip;
    }
    return true;
}

static bool read_file(struct simulation *chip, const char *path, int process,
                      struct problem *problem) {
    struct stat about;
    if (stat(path, &about))
        return problem_set(problem, "%s", strerror(errno));
    if (!S_ISREG(about.st_mode) || about.st_size > LARGEST_FILE)
        return problem_set(problem, "it must be a plain file of at most %d MiB",
                           LARGEST_FILE >> 20);
    json_error_t error;
    json_t *json = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    if (!json && error.line < 0)
        return problem_set(problem, "%s", error.text);
    if (!json)
        return problem_set(problem,
                           "line %d: %s; it must be JSON, in UTF-8 with no byte order mark",
                           error.line, error.text);
    const bool read = read_machine(chip, json, process, problem);
    chip->entries = read ? json_incref(chip->entries) : nullptr;
    json_decref(json);
    return read;
}

bool simulation_load(struct simulation *simulation, const char *path, int process,
                     struct problem *problem) {
    *simulation = usual_chip();
    struct problem cause;
    if (*path && !read_file(simulation, path, process, &cause))
        return problem_set(problem, "cannot simulate %s: %s", path, cause.text);
    if (!*path && process == 0)
        simulation->degrees_a_watt = BADLY_COOLED;
    (void)simulation_run(simulation, (struct setting){0, 1}, 0, INFINITY);
    return true;
}

void simulation_free(struct simulation *simulation) {
    json_decref(simulation->entries);
    simulation->entries = nullptr;
}

double simulation_run(struct simulation *simulation, struct setting setting, double activity,
                      double seconds) {
    const double watts = simulation->silicon * ladder_watts(&simulation->ladder, setting, activity);
    const double steady = simulation->ambient + simulation->degrees_a_watt * watts;
    simulation->celsius =
        steady + (simulation->celsius - steady) * exp(-seconds / simulation->time_constant);
    return watts * seconds;
}
