/* Serialising. One function a type sizes, packs, unpacks and frees an object, so it names the same
 * fields in the same order each time. It must capture the object between any two handlers. */
#ifndef TERN_ARCHIVE_H
#define TERN_ARCHIVE_H

#include "base.h"

typedef struct tern_archive tern_archive;

/* A field that holds no pointer: a number, a struct or a fixed array. */
#define tern_value(archive, field) tern_bytes((archive), (field), TERN_VALUE_SIZE_(field))
TERN_API_ void tern_bytes(tern_archive *archive, void *bytes, size_t size);

/* A pointer to `count` items from malloc, or NULL. Serialise the count first. The object owns the
 * memory: Tern allocates it when unpacking, and frees it with this rank's copy of the object. */
#define tern_array(archive, field, count) tern_array_((archive), (field), sizeof **(field), (count))

/* The same with room for `capacity` items, of which only the first `count` are carried. */
#define tern_vector(archive, field, count, capacity) \
    tern_vector_((archive), (field), sizeof **(field), (count), (capacity))

/* Whether fields are being filled in. */
TERN_API_ bool tern_unpacking(const tern_archive *archive);

/* The type's VERSION when the bytes were packed. */
TERN_API_ uint32_t tern_version(const tern_archive *archive);

TERN_API_ void tern_array_(tern_archive *archive, void *field, size_t item_size, size_t count);
TERN_API_ void tern_vector_(tern_archive *archive, void *field, size_t item_size, size_t count,
                            size_t capacity);

#endif
