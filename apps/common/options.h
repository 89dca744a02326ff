/* A command line, read from one table that also prints --help. */
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

typedef struct app_option {
    const char *name;   /* without the dashes; nullptr for the one operand, such as a file */
    const char *value;  /* what --help calls the value */
    const char *help;   /* one line */
    const char *preset; /* the default, as a user would type it; nullptr leaves the target alone */
    /* The target. Set exactly one. */
    int64_t *integer;
    int64_t *pair; /* two integers, typed as XxY */
    const char **text;
    int64_t min, max; /* of each integer, inclusive */
} app_option;

/* Fills in the targets, or fails with the cause. Returns false after printing --help. `options` is
 * an array, not a pointer. */
#define app_parse(argc, argv, summary, options) \
    app_parse_table((argc), (argv), (summary), (options), sizeof(options) / sizeof *(options))
bool app_parse_table(int argc, char **argv, const char *summary, const app_option *options,
                     size_t count);

#endif
