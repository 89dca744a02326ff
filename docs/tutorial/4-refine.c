/* Intervals split until a curve is nearly straight on each, then add up the area under it. */
#include <math.h>
#include <stdio.h>
#include <tern.h>

/* Its index is (level, i), for the i-th of 2^level parts of [0, 1]. */
struct interval {
    double area;
};

struct printer {
    char unused;
};

#define INTERVAL_ENTRIES(X) X(MESSAGE, interval_init, tern_callback)
TERN_OBJECT(interval, INTERVAL_ENTRIES);

#define PRINTER_ENTRIES(X) X(SIGNAL, printer_init) X(ARRAY, printer_print, double)
TERN_OBJECT(printer, PRINTER_ENTRIES);

static void interval_serialise(struct interval *v, tern_archive *archive) {
    tern_value(archive, &v->area);
}

static void interval_init(struct interval *v, const tern_callback *result) {
    const int64_t level = tern_index(0);
    const int64_t i = tern_index(1);
    const double width = ldexp(1, -(int)level);
    const double left = (double)i * width;
    const double chord = (sqrt(left) + sqrt(left + width)) / 2;
    if (sqrt(left + width / 2) - chord > 1e-5) {
        const tern_collection tree = tern_own_collection();
        tern_insert(interval_init, tern_at(tree, level + 1, 2 * i), TERN_ANY_RANK, result);
        tern_insert(interval_init, tern_at(tree, level + 1, 2 * i + 1), TERN_ANY_RANK, result);
        tern_delete();
    } else {
        v->area = chord * width;
        const double share[] = {1, v->area};
        tern_contribute(*result, TERN_NEXT_TAG, TERN_SUM, &share[0], 2);
    }
}

static void printer_serialise(struct printer *p, tern_archive *archive) {
    tern_value(archive, p);
}

static void printer_init(struct printer *p) {
    (void)p;
    const tern_callback result = tern_callback_to(printer_print, tern_self());
    const tern_collection tree = tern_create_empty(interval, tern_sparse(2));
    tern_insert(interval_init, tern_at(tree, 0, 0), TERN_ANY_RANK, &result);
    tern_commit(tree);
}

static void printer_print(struct printer *p, const double *sums, size_t count) {
    (void)p, (void)count;
    printf("%.0f intervals, area %.5f\n", sums[0], sums[1]);
}

static void start(int argc, char **argv) {
    (void)argc, (void)argv;
    tern_create_signal(printer_init, tern_grid(1));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
