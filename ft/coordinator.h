/* The root's side of checkpoints: when to take one, and when it is committed. */
#ifndef FT_COORDINATOR_H
#define FT_COORDINATOR_H

#include "ft/agent.h"
#include "ft/notes.h"
#include "ft/recovery.h"

#include <signal.h>

enum { EXIT_TERMINATED = 128 + SIGTERM };

struct setting {
    const struct options *options;
    const struct orders *orders;
    const char *directory; /* or empty */
    bool supervised;
    int hosts;
};

/* What the root tells the others in the pause. */
struct plan {
    struct checkpoint_name name;
    uint64_t kept_id; /* of the restored checkpoint, while that is the last complete one */
    unsigned which;   /* of the two sets of slots */
    bool to_disk;
    bool handover; /* the next generation goes on from it, and this one stays paused */
    bool warm;     /* the ranks only make their slots ready, while the program goes on */
    bool skip;     /* it would cost too much, this early in the job */
};

/* At the start of a generation, or after a mask with what the last root gave. */
void coordinator_open(const struct setting *setting, const struct recovery *recovery);
void coordinator_resume(const struct setting *setting, const json_t *saved);
json_t *coordinator_save(void);
bool coordinator_is_busy(void);

/* As a controller's. */
json_t *coordinator_answer(const json_t *request);

/* For a handover: a '1' for each process whose host stays; and that all its copies are complete. */
const char *coordinator_staying(void);
void coordinator_hand_over(int hosts);

/* Waits for a commit that is under way, and removes the checkpoints that are only staged. */
void coordinator_close(void);

void coordinator_tick(void);

/* Of all parts, of the largest, and of the most that one needs beyond its slot. */
struct sizes {
    uint64_t all, largest, lacking;
};

/* In the pause. */
struct plan coordinator_plan(struct sizes sizes);

/* NOTE_TERMINATED, or a kind of report once it has come from all ranks. */
void coordinator_receive(const struct note *note);

#endif
