/* The files of tern_output, on the root. A checkpoint holds each file's length and the records that
 * go after it, so a restore can cut the file back and write them again. */
#ifndef RUNTIME_MODEL_OUTPUT_H
#define RUNTIME_MODEL_OUTPUT_H

#include "runtime/transport/message.h"

struct output {
    char *path;
    int file;
    bool seekable;
    uint64_t length; /* of the file */
    char *pending;
    size_t size, room;
    size_t covered; /* of the pending bytes, by the checkpoint that is being taken */
};

struct outputs {
    VECTOR(struct output) files;
    struct table positions; /* plus one, by a hash of the path and by inode */
    VECTOR(int) pipes;      /* given up, but open so that their readers see no end */
    bool deferred;
};

extern HIDDEN struct outputs outputs;

/* A path, a zero byte, and the record. */
void output_append(struct payload request);

void output_restore(const char *path, uint64_t length, struct payload pending);
/* The same from another root of this run, so that the records still wait. */
void output_adopt(const char *path, uint64_t length, struct payload pending);

/* Writes what is pending, unless that waits for checkpoints. */
void outputs_tick(void);
void outputs_commit_all(void);

/* Forgets the files, which another root is to go on with. */
void outputs_give_up(void);
void outputs_close(void);

#endif
