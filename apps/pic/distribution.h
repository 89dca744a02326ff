/* How many particles start in each cell. */
#ifndef PIC_DISTRIBUTION_H
#define PIC_DISTRIBUTION_H

#include <stdint.h>

enum { DISTRIBUTION_MAX_PARAMETERS = 4 };

struct distribution {
    int64_t kind;
    int64_t side;     /* of the grid */
    double particles; /* as requested; the number placed is only near it */
    double parameter[DISTRIBUTION_MAX_PARAMETERS];
};

/* Reads the value of --dist, or fails with the cause. */
struct distribution distribution_parse(const char *text, int64_t side, int64_t particles);

/* A walk up one column. It sees the same counts wherever it starts. */
struct column {
    double mean;         /* particles a cell */
    int64_t bottom, top; /* the rows that can hold any, inclusive */
    int64_t row;
    uint64_t random;
};

struct column column_from(const struct distribution *distribution, int64_t x, int64_t y);

/* The number of particles in the present cell. Moves on to the one above. */
int64_t column_next(struct column *column);

#endif
