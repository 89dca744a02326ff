/* What the files of the support library share. */
#ifndef TESTS_INTERNAL_H
#define TESTS_INTERNAL_H

#include "support.h"

/* Takes over memory from malloc, and frees it when the program ends. Aborts on nullptr. */
__attribute__((returns_nonnull)) void *keep(void *memory);

/* Sets this process's environment for the launch, with temporary files going to `folder`. */
void set_environment(const struct launch *launch, const char *folder);

#endif
