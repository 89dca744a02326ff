/* The user's program, and how a rank starts it. */
#ifndef TOOLS_RUN_PROGRAM_H
#define TOOLS_RUN_PROGRAM_H

#include "runtime/link/text.h"

#include <jansson.h>

struct program {
    char *path;
    int file;        /* open, so that the job keeps this very build */
    json_int_t hash; /* of the file, where other hosts must have the same */
    json_t *identity;
};

/* Finds the program, and asks it which MPI it uses. */
bool program_open(struct program *program, char *const *command, struct problem *problem);

/* A shell script that takes a generation's number and becomes a rank. The arguments travel in it,
 * because launchers give some words, such as ":", a meaning of their own. */
char *program_script(const struct program *program, char *const *command, const char *job,
                     const char *folder);

#endif
