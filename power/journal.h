/* The only way in which Tern changes a hardware setting. The original value goes into a file first,
 * which the writer keeps locked: so a setting has one writer, and a file without a lock is what a
 * dead job has left to put back. */
#ifndef POWER_JOURNAL_H
#define POWER_JOURNAL_H

#include <stdint.h>
#include <stdio.h>

/* A user's journal is a folder of this name and the user's id, in journal_place(). */
#define JOURNAL_PREFIX "tern-power-"
const char *journal_place(void);

struct claim;

/* Takes charge of a file in /sys, or returns nullptr and sets errno: to EWOULDBLOCK if a live
 * process has it. From then on, an exit or a fatal signal puts the original back. */
struct claim *journal_claim(const char *path);

/* What the setting was before any job touched it. */
uint64_t journal_original(const struct claim *claim);

bool journal_write(struct claim *claim, uint64_t value);

/* Puts everything back, and ends all claims. */
void journal_release(void);

/* The same for a process that is dying. Safe in a signal handler. */
void journal_abandon(void);

struct restored {
    int restored, failed, in_use;
};

/* Puts back what this user's dead jobs have left, and says so on `log` unless that is nullptr. */
struct restored journal_restore_dead(FILE *log);

#endif
