/* observed-ring HOPS [plain|tagged|region]
 *
 * Passes a token between two objects. Prints how long the hops took, and the exit after them. */
#include <stdio.h>
#include <stdlib.h>
#include <tern.h>
#include <time.h>

struct link {
    double began;
};

#define LINK_ENTRIES(X)              \
    X(MESSAGE, link_create, long)    \
    X(MESSAGE, link_hop, long)       \
    X(MESSAGE, link_timed_hop, long) \
    X(GATHER, link_tagged_hop, long)
TERN_OBJECT(link, LINK_ENTRIES);

TERN_CONFIG(way, char);

static double ended;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void link_serialise(struct link *link, tern_archive *archive) {
    tern_value(archive, &link->began);
}

static void finish(const struct link *link) {
    ended = now();
    printf("seconds: %.9f\n", ended - link->began);
}

static void link_hop(struct link *link, const long *left) {
    if (*left)
        tern_send(link_hop, tern_near(1), &(long){*left - 1});
    else
        finish(link);
}

static void link_timed_hop(struct link *link, const long *left) {
    tern_region("hop");
    if (*left)
        tern_send(link_timed_hop, tern_near(1), &(long){*left - 1});
    else
        finish(link);
}

static void link_tagged_hop(struct link *link, const long *const left[], size_t count) {
    if (*left[0])
        tern_send_tagged(link_tagged_hop, tern_near(1), *left[0] - 1, &(long){*left[0] - 1});
    else
        finish(link);
    if (*left[0] > 1)
        tern_expect(link_tagged_hop, *left[0] - 2, count);
}

static void link_create(struct link *link, const long *hops) {
    link->began = now();
    if (tern_index(0)) {
        if (*way == 't')
            tern_expect(link_tagged_hop, *hops - 1, 1);
    } else if (*way == 't') {
        link_tagged_hop(link, &hops, 1);
    } else {
        (*way == 'r' ? link_timed_hop : link_hop)(link, hops);
    }
}

static void start(int argc, char **argv) {
    const long hops = argc > 1 ? strtol(argv[1], nullptr, 10) : 0;
    if (hops < 1)
        tern_fail("give a number of hops from 1 up");
    tern_configure(way, argc > 2 ? (const char *)argv[2] : "plain");
    tern_create(link_create, tern_grid(2), &hops);
}

int main(int argc, char **argv) {
    const int status = tern_main(argc, argv, start);
    if (ended > 0)
        printf("exit: %.9f\n", now() - ended);
    return status;
}
