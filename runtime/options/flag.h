/* A row of the table of flags, and readers for its values. */
#ifndef RUNTIME_OPTIONS_FLAG_H
#define RUNTIME_OPTIONS_FLAG_H

#include "runtime/options.h"

struct flag {
    const char *name;  /* nullptr ends a list */
    const char *value; /* nullptr for a switch */
    bool (*set)(struct options *options, const char *text);
    const char *expected;
    const char *help;
};

extern const struct flag power_flags[], report_flags[], tuning_flags[];

/* Each returns whether the text is such a value. */
bool flag_read_number(const char *text, uint64_t least, uint64_t most, uint64_t *number);
bool flag_read_real(const char *text, double least, double most, double *number);
bool flag_read_either(const char *text, const char *no, const char *yes, bool *choice);
bool flag_read_text(const char *text, char *to, size_t room);

#endif
