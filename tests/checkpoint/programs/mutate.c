#include "mutate.h"

#include "runtime/base/memory.h"
#include "runtime/base/random.h"

#include <string.h>

enum { MOST_CHANGES = 3, MOST_RECORDS = 4096 };

uint64_t draw(uint64_t *random, uint64_t below) {
    return random_next(random) % below;
}

/* With room to repeat records. */
static struct words copy_of(struct words part) {
    return (struct words){
        memcpy(memory_get(8 * part.count << MOST_CHANGES), part.at, 8 * part.count), part.count};
}

void write_corrupted(const char *folder, struct words part, uint64_t *random) {
    const struct words copy = copy_of(part);
    const size_t at = draw(random, 8 * (draw(random, 3) ? part.count : HEADER_WORDS));
    const bool cut = !draw(random, 4);
    ((uint8_t *)copy.at)[at] ^= (uint8_t)(1 + draw(random, UINT8_MAX));
    part_write(folder, part.at[PART], copy.at, cut ? at : 8 * part.count);
    free(copy.at);
}

/* Each kind is as likely as another, however rare its records are. */
static struct record pick_record(struct words part, uint64_t *random) {
    static struct record records[MOST_RECORDS];
    size_t count = 0;
    for (struct record r = {}; count < MOST_RECORDS && part_next(part, &r);)
        records[count++] = r;
    for (uint64_t kind; count;) {
        kind = draw(random, LAST_KIND + 1);
        const size_t first = draw(random, count);
        for (size_t i = 0; i < count; i++)
            if (records[(first + i) % count].kind == kind)
                return records[(first + i) % count];
    }
    return (struct record){};
}

/* Most of a record's structure is near its ends. */
static size_t pick_word(struct record r, uint64_t *random) {
    const size_t count = r.end - r.start - 2;
    const size_t offset = draw(random, draw(random, 4) && count > 32 ? 32 : count);
    return draw(random, 4) ? r.start + 2 + offset : r.end - 1 - offset;
}

static uint64_t other_value(uint64_t old, uint64_t elsewhere, uint64_t *random) {
    static const uint64_t edges[] = {0,
                                     1,
                                     UINT16_MAX,
                                     INT32_MAX,
                                     UINT32_MAX,
                                     1ULL << 32,
                                     INT64_MAX,
                                     1ULL << 63,
                                     UINT64_MAX,
                                     0x7ff0000000000000 /* infinity */,
                                     0x4600000000000000 /* 1.6e29 */};
    const uint64_t values[] = {edges[draw(random, sizeof edges / sizeof *edges)],
                               draw(random, 8),
                               draw(random, 48),
                               old + draw(random, 17) - 8,
                               old ^ (uint64_t)1 << draw(random, 64),
                               old ^ (uint64_t)1 << draw(random, 6),
                               random_next(random),
                               elsewhere,
                               elsewhere};
    return values[draw(random, sizeof values / sizeof *values)];
}

/* Moves the words from `from` on to `to`, within a record's section. */
static void shift(struct words *part, struct record r, size_t from, size_t to) {
    memmove(part->at + to, part->at + from, 8 * (part->count - from));
    part->count += to - from;
    if (r.section_size)
        part->at[r.section_size] += 8 * (to - from);
}

/* Returns whether the records can still be walked. */
static bool change(struct words *part, uint64_t *random) {
    const struct record r = pick_record(*part, random);
    if (r.end <= r.start + 3)
        return false;
    const size_t word = pick_word(r, random);
    const struct record other = pick_record(*part, random);
    const size_t twin = other.start + word - r.start;
    const uint64_t elsewhere =
        part->at[twin < other.end && draw(random, 2) ? twin : pick_word(other, random)];
    switch (draw(random, 16)) {
    case 0:
        shift(part, r, r.end, r.start);
        return true;
    case 1:
        shift(part, r, r.start, r.end);
        return true;
    case 2:
        part->at[r.start + 1] -= 8;
        shift(part, r, word + 1, word);
        return true;
    case 3:
        part->at[r.start] = other.kind;
        return true;
    case 4: {
        const size_t frames[] = {r.start, r.start + 1, r.section_size, draw(random, HEADER_WORDS)};
        uint64_t *frame = &part->at[frames[draw(random, 4)]];
        *frame = other_value(*frame, elsewhere, random);
        return false;
    }
    /* Twins that differ meet in the runtime's tables. */
    case 5:
    case 6:
        shift(part, r, r.start, r.end);
        part->at[word] = other_value(part->at[word], elsewhere, random);
        return true;
    default:
        part->at[word] = other_value(part->at[word], elsewhere, random);
        return true;
    }
}

void write_forged(const char *folder, struct words part, uint64_t *random) {
    struct words copy = copy_of(part);
    for (uint64_t left = 1 + draw(random, MOST_CHANGES); left && change(&copy, random);)
        left--;
    part_repair(copy);
    part_write(folder, part.at[PART], copy.at, 8 * copy.count);
    free(copy.at);
}
