/* How collections and indices are written into handles, addresses and messages.
 *
 * A collection's id holds its layout and axes in its low bits. A grid's key is the row-major
 * position, then the extents. So an address can be read back anywhere, with no look-up. Keys
 * compare word by word in the order of their indices. */
#ifndef RUNTIME_MODEL_ADDRESS_H
#define RUNTIME_MODEL_ADDRESS_H

#include "runtime/base/table.h"
#include "runtime/base/text.h"

#include <tern.h>

enum layout { LAYOUT_GRID, LAYOUT_RANKS, LAYOUT_SPARSE, LAYOUT_KEYED };
enum { ID_AXES_BITS = 3, ID_SHAPE_BITS = 5 };

/* Set in the collection of an address that means every member. */
#define ADDRESS_ALL ((uint64_t)1 << 63)

HOT enum layout id_layout(uint64_t id) {
    return (enum layout)(id >> ID_AXES_BITS & 3);
}

HOT bool id_is_dense(uint64_t id) {
    return id_layout(id) < LAYOUT_SPARSE;
}

HOT int id_axes(uint64_t id) {
    return (int)(id & ((1U << ID_AXES_BITS) - 1));
}

/* 0 in a shape that is beside no other, and in a handle that was never set. */
HOT uint64_t id_serial(uint64_t id) {
    return (id & ~ADDRESS_ALL) >> ID_SHAPE_BITS;
}

HOT struct key address_key(tern_ref ref) {
    return (struct key){{ref.key_[0], ref.key_[1], ref.key_[2]}};
}

HOT tern_ref address_make(uint64_t collection, struct key key) {
    return (tern_ref){collection, {key.word[0], key.word[1], key.word[2]}};
}

HOT struct key address_grid_key(const tern_collection *grid, uint64_t position) {
    return (struct key){
        {position, grid->extent_[1] | (uint64_t)grid->extent_[2] << 32, grid->extent_[0]}};
}

static inline uint64_t address_grid_size(const tern_collection *grid) {
    return (uint64_t)grid->extent_[0] * grid->extent_[1] * grid->extent_[2];
}

/* Whether a creation could have returned this handle. */
bool address_is_sound(const tern_collection *collection);

/* Adds, for instance, "block[3,4]". */
void address_describe(struct text *text, const char *type, tern_ref ref);

#endif
