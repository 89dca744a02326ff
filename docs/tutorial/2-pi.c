/* Integrates 4 / (1 + x^2) from 0 to 1, with a broadcast and a reduction. */
#include <stdio.h>
#include <stdlib.h>
#include <tern.h>

struct settings {
    long strips;
};
TERN_CONFIG(settings, struct settings);

struct slice {
    double left, width;
};

#define SLICE_ENTRIES(X)       \
    X(SIGNAL, slice_init)      \
    X(SIGNAL, slice_integrate) \
    X(MESSAGE, slice_report, double)
TERN_OBJECT(slice, SLICE_ENTRIES);

static void slice_serialise(struct slice *s, tern_archive *archive) {
    tern_value(archive, s);
}

static void slice_init(struct slice *s) {
    s->width = 1.0 / (double)tern_extent(tern_own_collection(), 0);
    s->left = (double)tern_index(0) * s->width;
}

static void slice_integrate(struct slice *s) {
    const double dx = s->width / (double)settings->strips;
    double area = 0;
    for (long i = 0; i < settings->strips; i++) {
        const double x = s->left + ((double)i + 0.5) * dx;
        area += 4 / (1 + x * x) * dx;
    }
    tern_reduce(slice_report, tern_at(tern_own_collection(), 0), TERN_SUM, &area);
}

static void slice_report(struct slice *s, const double *pi) {
    (void)s;
    printf("pi is about %.10f\n", *pi);
}

static void start(int argc, char **argv) {
    char *end = NULL;
    const long strips = argc == 2 ? strtol(argv[1], &end, 10) : 0;
    if (strips < 1 || *end != '\0')
        tern_fail("give the number of strips in a slice");
    tern_configure(settings, &(struct settings){strips});
    const tern_collection slices = tern_create_signal(slice_init, tern_grid(100));
    tern_signal(slice_integrate, tern_all(slices));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
