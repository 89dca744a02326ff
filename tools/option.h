/* Stepping through a subcommand's options. */
#ifndef TOOLS_OPTION_H
#define TOOLS_OPTION_H

#include "runtime/link/text.h"

#include <getopt.h>

enum { NO_MORE_OPTIONS = -1, BAD_OPTION = '?' };

/* getopt_long, with the problem set for a BAD_OPTION. It points to the help of `command`, unless
 * that is nullptr. `letters` has ':' first, or after a '+'. */
int option_next(const char *command, int argc, char **argv, const char *letters,
                const struct option *known, struct problem *problem);

#endif
