#include "parts.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { LEDGER = 16, OUTPUT = 20, FAMILY = 32, MESSAGE = 33, TAGGED = 34, TALLY = 39 };
enum { BUILT_IN_OPS = 6, SUM_BYTES = 48, LARGE_BYTES = 2048 };

static FILE *open_part(const char *folder, uint64_t part, const char *mode) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/part-%" PRIu64, folder, part);
    return fopen(path, mode);
}

struct words part_read(const char *folder, uint64_t part) {
    FILE *file = open_part(folder, part, "rb");
    struct stat status;
    if (!file)
        return (struct words){};
    if (fstat(fileno(file), &status))
        abort();
    const struct words words = {malloc((size_t)status.st_size), (size_t)status.st_size / 8};
    if (!words.at || fread(words.at, 8, words.count, file) != words.count)
        abort();
    fclose(file);
    return words;
}

void part_write(const char *folder, uint64_t part, const void *bytes, size_t size) {
    FILE *file = open_part(folder, part, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
        abort();
}

void part_repair(struct words part) {
    part.at[SIZE] = 8 * (part.count - HEADER_WORDS);
    part.at[BODY_CHECKSUM] = XXH3_64bits(part.at + HEADER_WORDS, part.at[SIZE]);
    part.at[HEADER_CHECKSUM] = XXH3_64bits(part.at, 8 * HEADER_CHECKSUM);
}

/* The word after a block of bytes. */
static size_t skip_bytes(const uint64_t *words, size_t at) {
    return at + 1 + (words[at] + 7) / 8;
}

bool part_next(struct words part, struct record *record) {
    const size_t roots = skip_bytes(part.at, HEADER_WORDS);
    const size_t own = skip_bytes(part.at, roots);
    size_t at = record->end ? record->end : HEADER_WORDS + 1;
    at += at == roots;
    if (at >= part.count)
        return false;
    *record = (struct record){part.at[at], at, skip_bytes(part.at, at + 1),
                              at < roots ? HEADER_WORDS
                              : at < own ? roots
                                         : 0};
    return true;
}

static uint64_t bit_if(bool condition, uint64_t feature) {
    return (uint64_t)condition << feature;
}

static uint64_t family_features(const uint64_t *w, size_t count) {
    uint64_t found = bit_if((w[1] >> 3 & 3) == 1, HAS_EACH_RANK);
    for (size_t at = 5; at < count;) {
        found |= bit_if(at > 5, HAS_SIBLINGS) | bit_if(w[at + 1] & 1, HAS_UNBORN);
        at += 8;
        at += 1 + 3 * w[at];
        found |= bit_if(w[at], HAS_EXPECTATION);
        at += 1 + 3 * w[at];
        at = skip_bytes(w, at + 1);
    }
    return found;
}

static uint64_t field_features(uint64_t kind, const uint64_t *w, size_t count) {
    switch (kind) {
    case LEDGER:
        return bit_if(w[5], HAS_COMMIT);
    case OUTPUT:
        return bit_if(w[skip_bytes(w, 0) + 1], HAS_PENDING_OUTPUT);
    case FAMILY:
        return family_features(w, count);
    case MESSAGE:
    case TAGGED:
        return bit_if(w[1], HAS_PRIORITY) | bit_if(w[6] > LARGE_BYTES, HAS_LARGE_PAYLOAD);
    case TALLY:
        return bit_if(!w[0], HAS_ROLL_CALL) | bit_if(w[1] > BUILT_IN_OPS, HAS_OWN_REDUCER) |
               bit_if(w[7], HAS_SUBSET) | bit_if(w[9] == 1 && w[13] == SUM_BYTES, HAS_REAL_SUM) |
               bit_if(!w[1], HAS_SIGNAL_REDUCTION) | bit_if(w[0] && w[9] > 1, HAS_ARRAY_REDUCTION);
    default:
        return 0;
    }
}

uint64_t record_features(struct words part, struct record r) {
    return bit_if(true, r.kind) |
           field_features(r.kind, part.at + r.start + 2, r.end - r.start - 2);
}

uint64_t checkpoint_features(const char *folder) {
    uint64_t found = 0;
    struct words part;
    for (uint64_t i = 0; (part = part_read(folder, i)).at; i++) {
        for (struct record r = {}; part_next(part, &r);)
            found |= record_features(part, r);
        free(part.at);
    }
    return found;
}
