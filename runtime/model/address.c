#include "runtime/model/address.h"

#include "runtime/model/object.h"
#include "runtime/runtime.h"

#include <endian.h>
#include <inttypes.h>

enum { GRID_AXES = 3, WIDE_AXES = 3 };

#define SIGN64 ((uint64_t)1 << 63)
#define SIGN32 ((uint32_t)1 << 31)

static tern_shape shape_of(enum layout layout, int axes) {
    return (tern_shape){{.id_ = (uint64_t)layout << ID_AXES_BITS | (uint64_t)axes}};
}

tern_shape tern_grid_(int count, int64_t i, int64_t j, int64_t k, int64_t, int64_t, int64_t) {
    if (count > GRID_AXES)
        fail("tern_grid: a grid has 1 to %d extents; for more axes use tern_sparse", GRID_AXES);
    const int64_t extents[GRID_AXES] = {i, count > 1 ? j : 1, count > 2 ? k : 1};
    tern_shape shape = shape_of(LAYOUT_GRID, count);
    uint64_t size = 1;
    for (int axis = 0; axis < GRID_AXES; axis++) {
        if (extents[axis] < 1)
            fail("tern_grid: extent %d is %" PRId64 ", and must be at least 1", axis,
                 extents[axis]);
        if (extents[axis] > UINT32_MAX || (size *= (uint64_t)extents[axis]) > UINT32_MAX)
            fail("tern_grid: a grid must have fewer than 2^32 objects");
        shape.like_.extent_[axis] = (uint32_t)extents[axis];
    }
    return shape;
}

tern_shape tern_each_rank(void) {
    tern_shape shape = tern_grid(tern_ranks());
    shape.like_.id_ = shape_of(LAYOUT_RANKS, 1).like_.id_;
    return shape;
}

tern_shape tern_sparse(int axes) {
    if (axes < 1 || axes > TERN_MAX_AXES)
        fail("tern_sparse: an index has 1 to %d integers, not %d", TERN_MAX_AXES, axes);
    return shape_of(LAYOUT_SPARSE, axes);
}

tern_shape tern_keyed(void) {
    return shape_of(LAYOUT_KEYED, 0);
}

HOT void require_collection(const char *call, uint64_t id) {
    if (unlikely(!id_serial(id)))
        fail("%s: the collection was never set; was it left out of a serialise function?", call);
}

tern_shape tern_beside(tern_collection other) {
    require_collection("tern_beside", other.id_);
    return (tern_shape){other};
}

[[noreturn]] static COLD void refuse_axes(const char *call, uint64_t id, int count) {
    require_collection(call, id);
    if (id_layout(id) == LAYOUT_KEYED)
        fail("%s: the collection has keys; use tern_at_key", call);
    fail("%s: the collection's indices have %d integers, not %d", call, id_axes(id), count);
}

[[noreturn]] static COLD void refuse_range(const tern_collection *grid, int64_t i, int64_t j,
                                           int64_t k) {
    const int64_t index[GRID_AXES] = {i, j, k};
    struct text given = {};
    struct text extents = {};
    for (int axis = 0; axis < MIN_OF(id_axes(grid->id_), GRID_AXES); axis++) {
        text_add(&given, "%s%" PRId64, axis ? "," : "", index[axis]);
        text_add(&extents, "%s%" PRIu32, axis ? "x" : "", grid->extent_[axis]);
    }
    fail("tern_at: index [%s] is out of range for a grid of %s", given.chars, extents.chars);
}

static tern_ref sparse_address(uint64_t id, int count, const int64_t index[TERN_MAX_AXES]) {
    tern_ref ref = {.collection_ = id};
    for (int axis = 0; axis < count; axis++) {
        if (count <= WIDE_AXES) {
            ref.key_[axis] = (uint64_t)index[axis] ^ SIGN64;
            continue;
        }
        if (index[axis] < INT32_MIN || index[axis] > INT32_MAX)
            fail("tern_at: %" PRId64 " is out of range: in an index of more than %d integers, each "
                 "must fit in 32 bits",
                 index[axis], WIDE_AXES);
        ref.key_[axis / 2] |= (uint64_t)((uint32_t)index[axis] ^ SIGN32) << (axis % 2 ? 0 : 32);
    }
    return ref;
}

HOT tern_ref grid_address(const tern_collection *grid, uint64_t i, uint64_t j, uint64_t k) {
    const uint64_t position = (i * grid->extent_[1] + j) * grid->extent_[2] + k;
    return address_make(grid->id_, address_grid_key(grid, position));
}

tern_ref tern_at_(tern_collection collection, int count, int64_t i, int64_t j, int64_t k, int64_t l,
                  int64_t m, int64_t n) {
    if (unlikely(count != id_axes(collection.id_)))
        refuse_axes("tern_at", collection.id_, count);
    if (!id_is_dense(collection.id_))
        return sparse_address(collection.id_, count, (const int64_t[]){i, j, k, l, m, n});
    if (unlikely((uint64_t)i >= collection.extent_[0] || (uint64_t)j >= collection.extent_[1] ||
                 (uint64_t)k >= collection.extent_[2]))
        refuse_range(&collection, i, j, k);
    return grid_address(&collection, (uint64_t)i, (uint64_t)j, (uint64_t)k);
}

static void require_key(const char *call, uint64_t id, size_t size) {
    require_collection(call, id);
    if (id_layout(id) != LAYOUT_KEYED)
        fail("%s: the collection's indices are integers, not keys", call);
    if (size > TERN_MAX_KEY)
        fail("%s: the key has %zu bytes, and the limit is %d", call, size, TERN_MAX_KEY);
}

tern_ref tern_at_key_(tern_collection collection, const void *key, size_t size) {
    require_key("tern_at_key", collection.id_, size);
    tern_ref ref = {.collection_ = collection.id_};
    memcpy(ref.key_, key, size);
    for (size_t i = 0; i < COUNT_OF(ref.key_); i++)
        ref.key_[i] = be64toh(ref.key_[i]);
    return ref;
}

void tern_key_of_(tern_ref ref, void *key, size_t size) {
    require_key("tern_key_of", ref.collection_, size);
    for (size_t i = 0; i < COUNT_OF(ref.key_); i++)
        ref.key_[i] = htobe64(ref.key_[i]);
    memcpy(key, ref.key_, size);
}

tern_ref tern_all(tern_collection collection) {
    require_collection("tern_all", collection.id_);
    return address_make(collection.id_ | ADDRESS_ALL, address_grid_key(&collection, 0));
}

tern_ref tern_here(tern_collection collection) {
    require_collection("tern_here", collection.id_);
    if (id_layout(collection.id_) != LAYOUT_RANKS)
        fail("tern_here: the collection was not created with tern_each_rank");
    return grid_address(&collection, (uint32_t)tern_rank() % collection.extent_[0], 0, 0);
}

HOT tern_collection collection_of(uint64_t id, struct key key) {
    tern_collection collection = {.id_ = id & ~ADDRESS_ALL};
    if (id_is_dense(id)) {
        collection.extent_[0] = (uint32_t)key.word[2];
        collection.extent_[1] = (uint32_t)key.word[1];
        collection.extent_[2] = (uint32_t)(key.word[1] >> 32);
    }
    return collection;
}

tern_collection tern_collection_of(tern_ref ref) {
    return collection_of(ref.collection_, address_key(ref));
}

HOT int64_t index_of(uint64_t id, const struct key *key, int axis) {
    const int axes = id_axes(id);
    if (unlikely(axis < 0 || axis >= axes))
        fail("the index has no axis %d: it has %d integers", axis, axes);
    if (!id_is_dense(id))
        return axes <= WIDE_AXES
                   ? (int64_t)(key->word[axis] ^ SIGN64)
                   : (int32_t)((uint32_t)(key->word[axis / 2] >> (axis % 2 ? 0 : 32)) ^ SIGN32);
    const tern_collection grid = collection_of(id, *key);
    uint32_t position = (uint32_t)key->word[0];
    for (int later = axes - 1; later > axis; later--)
        position /= grid.extent_[later];
    return axis ? position % grid.extent_[axis] : position;
}

int64_t tern_index_of(tern_ref ref, int axis) {
    const struct key key = address_key(ref);
    return index_of(ref.collection_, &key, axis);
}

int64_t tern_extent(tern_collection collection, int axis) {
    require_collection("tern_extent", collection.id_);
    if (!id_is_dense(collection.id_))
        fail("tern_extent: a sparse collection has no extents");
    if (axis < 0 || axis >= id_axes(collection.id_))
        fail("tern_extent: the grid has no axis %d", axis);
    return collection.extent_[axis];
}

bool tern_same(tern_ref a, tern_ref b) {
    return a.collection_ == b.collection_ && key_equal(address_key(a), address_key(b));
}

tern_ref tern_self(void) {
    require_context("tern_self", IN_HANDLER | IN_HOOK);
    return object_address(rt.object);
}

tern_collection tern_own_collection(void) {
    require_context("tern_own_collection", IN_HANDLER | IN_HOOK);
    return collection_of(rt.object->collection->id, rt.object->key);
}

int64_t tern_index(int axis) {
    require_context("tern_index", IN_HANDLER | IN_HOOK);
    return index_of(rt.object->collection->id, &rt.object->key, axis);
}

HOT uint64_t wrap(uint32_t index, int64_t offset, uint32_t extent) {
    const uint64_t moved = index + (uint64_t)offset;
    if (likely(moved < extent))
        return moved;
    if (moved == extent)
        return 0;
    return (uint64_t)(index + offset % extent + extent) % extent;
}

tern_ref tern_near_(int count, int64_t i, int64_t j, int64_t k, int64_t, int64_t, int64_t) {
    require_context("tern_near", IN_HANDLER | IN_HOOK);
    const uint64_t id = rt.object->collection->id;
    if (unlikely(!id_is_dense(id)))
        fail("tern_near: a sparse collection has no grid to wrap round; use tern_at");
    if (unlikely(count != id_axes(id)))
        refuse_axes("tern_near", id, count);
    const tern_collection grid = collection_of(id, rt.object->key);
    const uint32_t *extent = grid.extent_;
    const uint32_t position = (uint32_t)rt.object->key.word[0];
    if (count == 1)
        return grid_address(&grid, wrap(position, i, extent[0]), 0, 0);
    const uint32_t row = position / extent[2];
    return grid_address(&grid, wrap(row / extent[1], i, extent[0]),
                        wrap(row % extent[1], j, extent[1]),
                        wrap(position % extent[2], k, extent[2]));
}

bool address_is_sound(const tern_collection *collection) {
    const uint64_t id = collection->id_;
    const uint32_t *extent = collection->extent_;
    const int axes = id_axes(id);
    if (!id_serial(id) || id & ADDRESS_ALL)
        return false;
    if (!id_is_dense(id))
        return id_layout(id) == LAYOUT_KEYED ? !axes : axes >= 1 && axes <= TERN_MAX_AXES;
    const double size = (double)extent[0] * extent[1] * extent[2];
    return axes >= 1 && axes <= GRID_AXES && size >= 1 && size <= UINT32_MAX &&
           (axes > 1 || extent[1] == 1) && (axes > 2 || extent[2] == 1);
}

static void describe_key(struct text *text, tern_ref ref) {
    unsigned char bytes[TERN_MAX_KEY];
    tern_key_of(ref, &bytes);
    size_t length = sizeof bytes;
    while (length > 1 && !bytes[length - 1])
        length--;
    text_add(text, "key ");
    for (size_t i = 0; i < length; i++)
        text_add(text, "%02x", bytes[i]);
}

void address_describe(struct text *text, const char *type, tern_ref ref) {
    text_add(text, "%s[", type);
    if (ref.collection_ & ADDRESS_ALL)
        text_add(text, "all");
    else if (id_layout(ref.collection_) == LAYOUT_KEYED)
        describe_key(text, ref);
    else
        for (int axis = 0; axis < id_axes(ref.collection_); axis++)
            text_add(text, "%s%" PRId64, axis ? "," : "", tern_index_of(ref, axis));
    text_add(text, "]");
}
