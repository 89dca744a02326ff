/* A checkpoint is a set of parts, each one file: a header, then the runtime's records. Memory and
 * disk hold the same bytes. docs/checkpoint-format.md describes them. */
#ifndef FT_PART_H
#define FT_PART_H

#include <stddef.h>
#include <stdint.h>

/* Plain xxHash uses only SSE2, at a third of the speed. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif

enum { PART_FORMAT = 1, PART_MOST = 1 << 22 };

struct checkpoint_name {
    uint64_t number; /* a later checkpoint of a job has a higher one */
    uint64_t id;     /* random, so that parts of two histories are never mixed */
};

struct part_header {
    char magic[8];
    uint64_t format;
    struct checkpoint_name checkpoint;
    uint64_t part, parts;
    uint64_t size; /* of the records */
    double load;   /* of its objects */
    uint64_t records_checksum;
    uint64_t header_checksum;
};

/* In the name of a file in a store: whether the part's own rank keeps it, or a buddy. */
#define PART_OWN "own-"
#define PART_BUDDY "buddy-"
bool part_is_own(const char *path);

/* Never 0. */
uint64_t part_random_id(void);

/* Fills in the magic, the format and the header's own checksum. */
void part_seal(struct part_header *header);

/* Writes all of the bytes. Returns an errno. */
int part_put(int file, size_t offset, const void *bytes, size_t size);

/* A whole part, mapped for reading. */
struct part {
    const struct part_header *header; /* the records follow it */
    size_t mapped;
};

/* Maps a file and checks all of it. Returns nullptr, or what is wrong. */
const char *part_open(struct part *part, const char *path);
/* The same, but checks only the header, for a file that another process checks. */
const char *part_map(struct part *part, const char *path);
void part_close(struct part *part);

/* Calls `found` for each file of a directory: with its header, or with nullptr and what is wrong
 * with that. Returns an errno. */
typedef void part_visitor(const char *path, const struct part_header *header, const char *problem,
                          void *argument);
int part_scan(const char *directory, part_visitor *found, void *argument);

#endif
