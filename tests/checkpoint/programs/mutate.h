/* Random damage to a sound part of a checkpoint. */
#ifndef TESTS_CHECKPOINT_MUTATE_H
#define TESTS_CHECKPOINT_MUTATE_H

#include "tests/checkpoint/parts.h"

uint64_t draw(uint64_t *random, uint64_t below);

/* Writes the part with other bytes or fewer, and the checksums that it had. */
void write_corrupted(const char *folder, struct words part, uint64_t *random);

/* Writes the part with some words or records changed, and checksums that suit them. */
void write_forged(const char *folder, struct words part, uint64_t *random);

#endif
