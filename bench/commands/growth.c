#include "growth.h"

#include "work.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

void growth_add(struct growth *growth, const char *name, double value, const char *unit) {
    if (growth->count == MOST_FIGURES)
        errx(EXIT_FAILURE, "there is no room for the figure %s", name);
    growth->figures[growth->count].name = name;
    growth->figures[growth->count].unit = unit;
    growth->figures[growth->count++].value = value;
}

void growth_time(struct growth *growth, const char *name, const char *arguments) {
    struct command command = {};
    add_word(&command, "%s", beside("tern"));
    add_words(&command, arguments);
    const double start = now();
    free(output_of(&command));
    growth_add(growth, name, 1e3 * (now() - start), "ms");
}

void growth_report(const char *suffix, const struct growth *small, const struct growth *large,
                   const char *size) {
    for (size_t i = 0; i < large->count; i++) {
        const double value = large->figures[i].value;
        report(words("%s%s", large->figures[i].name, suffix), value, large->figures[i].unit, NAN,
               small ? words("%s; %.1f times the %.4g of a tenth", size,
                             value / small->figures[i].value, small->figures[i].value)
                     : size);
    }
}
