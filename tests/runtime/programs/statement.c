/* Only compiled, as C and as C++, with -DSTATEMENT=... */
#include <tern.h>

#ifndef STATEMENT
#define STATEMENT tern_signal(on_signal, to)
#endif

struct thing {
    int value;
};
#define THING_ENTRIES(X)           \
    X(SIGNAL, on_signal)           \
    X(MESSAGE, on_message, double) \
    X(ARRAY, on_array, double)     \
    X(GATHER, on_gather, double)   \
    X(GATHER_ARRAYS, on_arrays, double)
TERN_DECLARE(thing, THING_ENTRIES);
TERN_CONFIG(setting, double);
TERN_TASK(task, double);

static void task(const double *right) {
    const float wrong[1] = {0};
    const tern_ref to = tern_self();
    double pair[2], *pointer = pair;
    (void)right, (void)wrong, (void)to, (void)pointer;
    STATEMENT;
}
