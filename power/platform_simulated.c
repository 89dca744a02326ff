/* A simulated machine with a chip for each process. The controller makes its ranks really slow. */
#include "power/platform.h"
#include "power/simulation.h"
#include "runtime/controller.h"

static struct {
    struct simulation chip;
    struct setting setting;
    double released_at; /* 0 if it never was */
} machine;

static bool open_machine(const struct power_options *options, int process,
                         struct problem *problem) {
    machine.released_at = 0;
    return simulation_load(&machine.chip, options->simulation, process, problem);
}

static bool check(struct demands demands, const cpu_set_t *, struct problem *problem) {
    return !demands.frequency || machine.chip.ladder.count > 1 ||
           problem_set(problem, "--tern-energy needs to set the frequency: give the simulated "
                                "chips more than one state");
}

static double least_watts(void) {
    return machine.chip.silicon * ladder_watts_at(&machine.chip.ladder, LEAST_SPEED);
}

static void group(struct demands, const cpu_set_t *, int count, int *first) {
    for (int rank = 0; rank < count; rank++)
        first[rank] = rank;
}

static bool take(struct demands, const cpu_set_t *, struct chip *chip, struct problem *) {
    *chip = (struct chip){.ladder = machine.chip.ladder};
    problem_set(&chip->why_sleeping, "the simulated chip has one state");
    machine.setting = (struct setting){chip->ladder.count - 1, 1};
    /* It has cooled while its process was masked. */
    if (machine.released_at > 0)
        (void)simulation_run(&machine.chip, machine.setting, 0,
                             real_seconds() - machine.released_at);
    return true;
}

static struct measurement measure(double seconds, double activity) {
    const double joules = simulation_run(&machine.chip, machine.setting, activity, seconds);
    return (struct measurement){machine.chip.celsius,
                                machine.chip.ladder.states[machine.setting.state].hertz, joules};
}

static bool apply(struct setting setting, double) {
    machine.setting = setting;
    return true;
}

static void release(void) {
    machine.released_at = real_seconds();
}

static void close_machine(void) {
    simulation_free(&machine.chip);
}

static double sensitivity(const char *entry) {
    const json_t *own = json_object_get(machine.chip.entries, entry);
    return own ? json_number_value(own) : machine.chip.sensitivity;
}

const struct platform simulated_platform = {
    .simulated = true,
    .frequency_control = "simulated frequency",
    .open = open_machine,
    .check = check,
    .least_watts = least_watts,
    .group = group,
    .take = take,
    .measure = measure,
    .apply = apply,
    .release = release,
    .close = close_machine,
    .sensitivity = sensitivity,
};
