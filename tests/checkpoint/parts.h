/* A reader of checkpoints that follows docs/checkpoint-format.md, and shares no code with Tern's.
 * It trusts what it reads, and aborts if a file can't be read or written. */
#ifndef TESTS_CHECKPOINT_PARTS_H
#define TESTS_CHECKPOINT_PARTS_H

#include <stddef.h>
#include <stdint.h>

enum header_word {
    MAGIC,
    FORMAT,
    NUMBER,
    ID,
    PART,
    PARTS,
    SIZE,
    LOAD,
    BODY_CHECKSUM,
    HEADER_CHECKSUM,
    HEADER_WORDS
};

struct words {
    uint64_t *at;
    size_t count;
};

/* Free `at`. Returns no words if the folder has no such part. */
struct words part_read(const char *folder, uint64_t part);
void part_write(const char *folder, uint64_t part, const void *bytes, size_t size);

/* Sets the size and both checksums to suit the words. */
void part_repair(struct words part);

/* Places in a part, in words. */
struct record {
    uint64_t kind;
    size_t start, end;   /* of all of it, from its kind on */
    size_t section_size; /* the word that counts its section's bytes, or 0 in the last section */
};

/* Steps from a zeroed record through all of a part's. */
bool part_next(struct words part, struct record *record);

/* What a checkpoint holds: a bit for each kind of record, and these. */
enum feature {
    LAST_KIND = 39,
    HAS_UNBORN,
    HAS_SIBLINGS,
    HAS_EACH_RANK,
    HAS_EXPECTATION,
    HAS_PRIORITY,
    HAS_LARGE_PAYLOAD,
    HAS_COMMIT,
    HAS_ROLL_CALL,
    HAS_REAL_SUM,
    HAS_OWN_REDUCER,
    HAS_SUBSET,
    HAS_PENDING_OUTPUT,
    HAS_SIGNAL_REDUCTION,
    HAS_ARRAY_REDUCTION,
    FEATURES
};

/* Kinds 1 to 8, 16 to 21 and 32 to 39, and the features. */
#define EVERYTHING (0x3f01feU | (((uint64_t)1 << FEATURES) - ((uint64_t)1 << 32)))
#define ALL_OF_THE_ZOO (EVERYTHING & (((uint64_t)1 << HAS_SIGNAL_REDUCTION) - 1))
#define HAS_CONTROLLERS ((uint64_t)1 << 21)

uint64_t record_features(struct words part, struct record record);
uint64_t checkpoint_features(const char *folder);

#endif
