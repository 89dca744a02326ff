/* The main of each scenario program, and the judge, which counts passes. */
#include "scenario.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_SCENARIOS = 128 };
static struct scenario scenarios[MAX_SCENARIOS];
static size_t scenario_count;

void add_scenario(struct scenario scenario) {
    CHECK(scenario_count < MAX_SCENARIOS);
    scenarios[scenario_count++] = scenario;
}

TERN_CONFIG(chosen, size_t);
TERN_CONFIG(judge_address, tern_ref);

struct judge {
    size_t finished;
    struct {
        int missing; /* below 0 if passes come before their number is known */
        bool known;
        uint64_t sum;
    } now;
};
#define JUDGE_ENTRIES(X)             \
    X(SIGNAL, judge_settle)          \
    X(MESSAGE, judge_await, int)     \
    X(MESSAGE, judge_pass, uint64_t) \
    X(SIGNAL, judge_finish)          \
    X(PLACE, judge_place)
PLAIN_OBJECT(judge, JUDGE_ENTRIES);

static void begin(size_t position) {
    const int passes = scenarios[chosen[position]].begin();
    tern_send(judge_await, *judge_address, &passes);
}

/* Only rank 0 prints, so the lines keep their order. */
static int judge_place(tern_ref, int) {
    return 0;
}

static void judge_settle(struct judge *) {
    tern_pin(true);
    tern_migrate(0);
}

static void count(struct judge *self, int change) {
    self->now.missing += change;
    if (self->now.known && self->now.missing == 0)
        tern_when_quiet(tern_callback_to(judge_finish, tern_self()));
}

static void judge_await(struct judge *self, const int *passes) {
    self->now.known = true;
    count(self, *passes);
    CHECK(self->now.missing >= 0);
}

static void judge_pass(struct judge *self, const uint64_t *value) {
    self->now.sum += *value;
    count(self, -1);
    if (self->now.known && self->now.missing < 0)
        tern_fail("%s passed too often", scenarios[chosen[self->finished]].name);
}

static void judge_finish(struct judge *self) {
    printf("passed %s %" PRIx64 "\n", scenarios[chosen[self->finished]].name, self->now.sum);
    *self = (struct judge){.finished = self->finished + 1};
    const bool last = self->finished == tern_config_count(chosen);
    if (last)
        puts("all passed");
    fflush(stdout);
    if (!last)
        begin(self->finished);
}

void pass_with(uint64_t value) {
    tern_send(judge_pass, *judge_address, &value);
}

void pass(void) {
    pass_with(0);
}

static size_t find(const char *name) {
    for (size_t i = 0; i < scenario_count; i++)
        if (strcmp(scenarios[i].name, name) == 0)
            return i;
    tern_fail("no scenario is called '%s'", name);
}

static void start(int argc, char **argv) {
    CHECK(argc <= MAX_SCENARIOS);
    size_t list[MAX_SCENARIOS], length = 0;
    for (int i = 1; i < argc; i++)
        list[length++] = find(argv[i]);
    for (size_t i = 0; argc == 1 && i < scenario_count; i++)
        if (scenarios[i].by_default)
            list[length++] = i;
    CHECK(length > 0);
    tern_configure_array(chosen, list, length);
    const tern_ref judge = tern_at(tern_create_signal(judge_settle, tern_grid(1)), 0);
    tern_configure(judge_address, &judge);
    begin(0);
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
