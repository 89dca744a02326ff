/* Reading an image's words, and matching what it names with the program's declarations. Whatever is
 * out of bounds or makes no sense fails the job. */
#ifndef RUNTIME_IMAGE_READER_H
#define RUNTIME_IMAGE_READER_H

#include "runtime/image/format.h"

struct reader {
    const char *at, *end;
};

static inline void require_sound(bool condition, const char *what) {
    if (unlikely(!condition))
        fail("the checkpoint is malformed: %s", what);
}

uint64_t get_word(struct reader *r);
/* A finite number that is not negative. */
double get_amount(struct reader *r);
struct moment get_moment(struct reader *r);
struct key get_key(struct reader *r);
struct payload get_bytes(struct reader *r);
struct reader get_sized(struct reader *r);
const char *get_name(struct reader *r);

static inline bool has_more(const struct reader *r) {
    return r->at < r->end;
}

/* The image's declarations, each a record, in the order of their numbers. */
void declare_type(struct reader *r);
void declare_entry(struct reader *r);
void declare_op(struct reader *r);
void forget_declarations(void);

/* Each reads one of those numbers. The last two give 0 for none. */
const tern_type_ *get_type(struct reader *r);
uint16_t get_entry(struct reader *r);
uint16_t get_op(struct reader *r);

/* The VERSION that a type had when the image was written. */
uint32_t saved_version(const tern_type_ *type);

/* Reads the id of a collection that exists. */
struct collection *get_collection(struct reader *r);

/* Fails unless an address is well formed, and where its collection exists, lies in it. */
void require_address(uint64_t collection, struct key key);

/* Returns how many. */
size_t get_places(struct reader *r, struct place places[MOST_PLACES]);

/* Reads how many broadcasts a member of the collection has run. */
uint64_t get_seen(struct reader *r, const struct collection *collection);

#endif
