/* The paused job as bytes that name no rank and no address, and back. Each rank writes one part;
 * any number of ranks can read the parts. docs/checkpoint-format.md describes the bytes. */
#ifndef RUNTIME_IMAGE_IMAGE_H
#define RUNTIME_IMAGE_IMAGE_H

#include <stddef.h>
#include <stdint.h>

struct msg;

/* Collective, in a pause. Returns the size of this rank's part. */
size_t image_measure(void);

/* Writes the part that was just measured, to memory aligned to 8. Returns its objects' load. */
double image_write(char *bytes, size_t size);

/* The objects of a part, up to this much of its load, go to a rank. */
struct image_share {
    double until;
    int rank;
    bool guest; /* that rank has the part too, and takes them itself */
};

struct image_part {
    const char *bytes; /* aligned to 8 */
    size_t size;
    uint64_t index;
    const struct image_share *shares; /* the last takes all that is left */
    size_t share_count;
    bool guest; /* this rank only takes the objects of its own shares */
};

/* Collective, before the first run. Each part is given to one rank, and to its guests. `seed`
 * differs from restore to restore. Fails if the bytes are malformed or don't suit the program. */
void image_restore(const struct image_part *parts, size_t count, uint64_t seed);

/* For a change of ranks, which objects sit out where they are. Both are collective, over the old
 * ranks and over the new. The first gives this rank's part, from malloc, without its objects, and
 * without the output files unless the root moves. `newcomer` says that this rank wrote none. */
struct image_part image_without_objects(bool root_moves);
void image_adopt(const struct image_part *parts, size_t count, bool newcomer);

/* For the runtime. */
void image_receive(const struct msg *m);

/* From now on tern_output's records wait for image_commit_output, or the end of the run. */
void image_defer_output(void);
size_t image_pending_output(void);

/* On the root: writes the records that the last image holds. */
void image_commit_output(void);

/* The descriptors of the output files, to sync them. Free the list. */
int *image_output_files(size_t *count);

#endif
