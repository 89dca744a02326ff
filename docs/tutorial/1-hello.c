/* Four objects pass a sum along, and the last says hello. */
#include <inttypes.h>
#include <stdio.h>
#include <tern.h>

enum { GREETERS = 4 };

struct greeter {
    int64_t square;
};

#define GREETER_ENTRIES(X) X(SIGNAL, greeter_init) X(MESSAGE, greeter_greet, int64_t)
TERN_OBJECT(greeter, GREETER_ENTRIES);

static void greeter_serialise(struct greeter *g, tern_archive *archive) {
    tern_value(archive, &g->square);
}

static void greeter_init(struct greeter *g) {
    g->square = tern_index(0) * tern_index(0);
}

static void greeter_greet(struct greeter *g, const int64_t *so_far) {
    const int64_t sum = *so_far + g->square;
    if (tern_index(0) < GREETERS - 1)
        tern_send(greeter_greet, tern_near(1), &sum);
    else
        printf("hello from greeter %" PRId64 ": the sum is %" PRId64 "\n", tern_index(0), sum);
}

static void start(int argc, char **argv) {
    (void)argc, (void)argv;
    const tern_collection greeters = tern_create_signal(greeter_init, tern_grid(GREETERS));
    tern_send(greeter_greet, tern_at(greeters, 0), &(int64_t){0});
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
