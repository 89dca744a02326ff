/* What the driver does to a job while it runs: checkpoints, then kills.
 *
 * The program, Tern's or the twin, prints these lines, in seconds of the monotonic clock:
 *   ready: TIME PID        all objects ran a handler by TIME, and were then found sound;
 *                          PID is the last rank
 *   recovered: TIME PID    the same after a recovery
 *   stalled: SECONDS       from each of Tern's ranks: its gap between handlers at a checkpoint
 *   checkpointed: SECONDS  from the twin, which takes its checkpoints unasked
 */
#ifndef BENCH_ORDEAL_H
#define BENCH_ORDEAL_H

#include "launch.h"

/* Adds the `tern` command, with a subcommand and the name of this driver's job after it. */
void add_tern_command(struct command *command, const struct bench *bench, const char *subcommand);

/* Sees a job of `tern run` or charmrun to its end. The figures are added to its output. */
struct outcome attend(const struct bench *bench, const struct contender *contender,
                      const struct running *job);

#endif
