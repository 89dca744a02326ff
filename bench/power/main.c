#include "../driver/figures.h"
#include "logs.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static constexpr int REPEATS = 3;
static constexpr int LIMIT = 70;
static constexpr int CAP = 24;
static constexpr int MOST_VARIANTS = 4;

struct variant {
    const char *flags;
    double seconds;
    double work;         /* the seconds times the capacity that the chips were left */
    struct logged worst; /* of the repeats; the others are medians */
};

static double run_once(const char *program, const char *arguments, const char *flags,
                       struct logged *logged) {
    char folder[] = "/tmp/tern-bench-power-XXXXXX";
    if (!mkdtemp(folder))
        err(EXIT_FAILURE, "cannot make a folder in /tmp");
    struct command command = mpiexec_command(CHIPS);
    add_word(&command, "%s", beside(program));
    add_words(&command, words("%s --tern-platform=sim %s", arguments, flags));
    add_word(&command, "--tern-power-log=%s", folder);
    char *output = output_of(&command);
    const double seconds = figure_in(output, "seconds");
    free(output);
    *logged = logs_consume(folder);
    return seconds;
}

/* The variants take turns, so that a busy spell of the machine hits them alike. A program that
 * doesn't verify its result ends the benchmark. */
static void measure(const settings *s, const char *program, const char *arguments,
                    struct variant *variants, size_t count) {
    const size_t repeats = s->quick ? 1 : REPEATS;
    double seconds[MOST_VARIANTS][REPEATS], work[MOST_VARIANTS][REPEATS];
    for (size_t repeat = 0; repeat < repeats; repeat++)
        for (size_t i = 0; i < count; i++) {
            struct logged now, *worst = &variants[i].worst;
            seconds[i][repeat] = run_once(program, arguments, variants[i].flags, &now);
            work[i][repeat] = seconds[i][repeat] * now.capacity;
            worst->hottest = fmax(worst->hottest, now.hottest);
            worst->peak_watts = fmax(worst->peak_watts, now.peak_watts);
            worst->sampling = fmax(worst->sampling, now.sampling);
        }
    for (size_t i = 0; i < count; i++) {
        variants[i].seconds = median_of(seconds[i], repeats);
        variants[i].work = median_of(work[i], repeats);
    }
}

static double target(const settings *s, double value) {
    return s->quick ? NAN : value;
}

static void bench_temperature(const settings *s) {
    struct variant v[] = {{.flags = "--tern-lb=auto"},
                          {.flags = "--tern-max-temp=70"},
                          {.flags = "--tern-max-temp=70 --tern-lb=none"}};
    measure(s, "stencil", s->quick ? "--steps 20 --size 200" : "--steps 4000 --blocks 32x1", v,
            sizeof v / sizeof *v);
    report("hottest", fmax(v[1].worst.hottest, v[2].worst.hottest), "C", target(s, LIMIT + 1),
           words("simulated; %.0f C with no limit", v[0].worst.hottest));
    report("hot-time", v[1].work / v[0].work, "ratio", target(s, 1.05),
           "simulated; over the time that the remaining capacity allows");
    report("hot-loss", (v[1].seconds - v[0].seconds) / (v[2].seconds - v[0].seconds), "ratio",
           target(s, 0.5),
           words("simulated; over the time lost without balancing: %.2f s, against %.2f and %.2f "
                 "with no limit",
                 v[1].seconds, v[2].seconds, v[0].seconds));
    report("sampling", 100 * v[1].worst.sampling, "%", target(s, 0.5),
           "simulated sensors; reading, deciding and writing the log");
}

static void bench_cap(const settings *s) {
    struct variant v[] = {{.flags = "--tern-power-cap=24 --tern-power-split=equal --tern-lb=none"},
                          {.flags = "--tern-power-cap=24"},
                          {.flags = "--tern-power-cap=24 --tern-lb=none"},
                          {.flags = "--tern-power-cap=24 --tern-power-split=equal"}};
    measure(s, "pic",
            s->quick ? "--steps 10 --grid 100 --particles 10000"
                     : "--steps 1200 --grid 1000 --particles 1000000 --k 1 --m 2 --tiles 32x4 "
                       "--dist geometric:0.99",
            v, s->quick ? 2 : sizeof v / sizeof *v);
    double peak = 0;
    for (size_t i = 0; i < sizeof v / sizeof *v; i++)
        peak = fmax(peak, v[i].worst.peak_watts);
    report("cap-window", peak / CAP, "ratio", target(s, 1.02),
           "simulated; the fullest second of any run, over the cap");
    static const char *const names[] = {"", "cap-default", "cap-steering", "cap-migration"};
    for (size_t i = 1; i < sizeof v / sizeof *v && v[i].seconds > 0; i++)
        report(names[i], v[i].seconds / v[0].seconds, "ratio", i == 1 ? target(s, 1 / 1.3) : NAN,
               words("simulated; %.2f s, which is %.2f times as fast as an equal split alone",
                     v[i].seconds, v[0].seconds / v[i].seconds));
}

int main(int argc, char **argv) {
    const settings s = read_settings(
        argc, argv,
        "Measures thermal control and power caps with 2 ranks on the simulated machine.");
    bench_temperature(&s);
    bench_cap(&s);
    return EXIT_SUCCESS;
}
