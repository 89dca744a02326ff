/* One program, in the builds that its author might make between a checkpoint and a restart. Each
 * defines one BUILD_ macro. It stops itself with SIGTERM, with a reduction open for as long as
 * STAY is set. */
#include <tern.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef BUILD_RENAMED_TYPE
#define box crate
#define box_serialise crate_serialise
#elif defined BUILD_RENAMED_ENTRY
#define box_wake box_rouse
#elif defined BUILD_RENAMED_IDLE_ENTRY
#define box_idle box_rest
#elif defined BUILD_RENAMED_REDUCER
#define multiply times
#elif defined BUILD_RENAMED_CONFIG
#define factor multiplier
#endif

#ifdef BUILD_NEWER
enum { BOX_VERSION = 2 };
#elif defined BUILD_OLDER
enum { BOX_VERSION = 0 };
#else
enum { BOX_VERSION = 1 };
#endif

#ifdef BUILD_OTHER_PAYLOAD
typedef unsigned short wake_up;
#else
typedef int wake_up;
#endif

#ifdef BUILD_WIDER_CONFIG
typedef long long setting;
#else
typedef int setting;
#endif

struct box {
    long content;
    int label;
#if defined BUILD_NEWER || defined BUILD_LARGER
    long lining;
#endif
};

/* The extra step lets the names above be replaced before Tern's macros spell them out. */
#define EXPANDED(macro, ...) macro(__VA_ARGS__)
#define BOX_ENTRIES(X)            \
    X(SIGNAL, box_create)         \
    X(MESSAGE, box_wake, wake_up) \
    X(MESSAGE, box_product, long) \
    X(SIGNAL, box_idle)           \
    X(VERSION, BOX_VERSION)
EXPANDED(TERN_OBJECT, box, BOX_ENTRIES);
EXPANDED(TERN_REDUCER, multiply, long);
EXPANDED(TERN_CONFIG, factor, setting);

static void multiply(long *into, const long *from) {
    *into *= *from;
}

static void box_serialise(struct box *b, tern_archive *archive) {
#ifdef BUILD_REORDERED
    tern_value(archive, &b->label);
    tern_value(archive, &b->content);
#else
    tern_value(archive, &b->content);
    tern_value(archive, &b->label);
#endif
#ifdef BUILD_NEWER
    if (tern_version(archive) >= 2)
        tern_value(archive, &b->lining);
    else
        b->lining = 1000;
#endif
}

static void box_idle(struct box *b) {
    b->label = 0;
}

static void box_wake(struct box *b, const wake_up *extra) {
    if (*extra && getenv("STAY")) {
        tern_send_after(box_wake, tern_self(), 0.01, extra);
        return;
    }
    tern_reduce(box_product, tern_at(tern_own_collection(), 0), EXPANDED(TERN_OP, multiply),
                &(long){b->content + *extra});
}

static void box_create(struct box *b) {
    b->content = 2 + tern_index(0);
    b->label = 7;
    if (tern_index(0) != 0)
        return;
    box_wake(b, &(wake_up){});
    tern_send(box_wake, tern_near(1), &(wake_up){2});
    raise(SIGTERM);
}

static void box_product(struct box *b, const long *product) {
    long result = *product * (long)*factor + b->label;
#ifdef BUILD_NEWER
    result += b->lining;
#endif
    printf("result: %ld\n", result);
}

static void start(int, char **) {
    EXPANDED(tern_configure, factor, &(setting){3});
    tern_create_signal(box_create, tern_grid(2));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
