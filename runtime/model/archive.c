#include "runtime/model/archive.h"

#include <inttypes.h>
#include <stdckdint.h>

enum pass { MEASURING, PACKING, UNPACKING, LISTING };

struct tern_archive {
    enum pass pass;
    uint32_t version;
    char *bytes;
    uint64_t limit;
    struct archive_form form;
    bool fresh;
};

/* Arrays are freed after the pass, since one may hold the pointers to others. */
static VECTOR(void *) arrays;

[[noreturn]] static COLD void refuse(const tern_archive *archive, const char *what, uint64_t now,
                                     uint64_t before) {
    fail("the serialise function %s differently: %s %" PRIu64 ", not %" PRIu64
         "; it must name the same fields in the same order each time, and a count before its array",
         archive->pass == PACKING ? "sizes and packs" : "packs and unpacks", what, now, before);
}

HOT void transfer(tern_archive *archive, void *field, size_t size) {
    const uint64_t at = archive->form.size;
    archive->form.fields = (archive->form.fields + size) * 0x9e3779b97f4a7c15U + 1;
    archive->form.size += size;
    if (archive->pass != PACKING && archive->pass != UNPACKING)
        return;
    if (unlikely(size > archive->limit - at))
        refuse(archive, "its bytes come to at least", at + size, archive->limit);
    char *to = archive->pass == PACKING ? archive->bytes + at : field;
    const char *from = archive->pass == PACKING ? field : archive->bytes + at;
    if (likely(size <= MSG_INLINE))
        msg_copy_bytes(to, from, size);
    else
        memory_copy(to, from, size);
}

void tern_bytes(tern_archive *archive, void *bytes, size_t size) {
    transfer(archive, bytes, size);
}

void tern_vector_(tern_archive *archive, void *field, size_t item_size, size_t count,
                  size_t capacity) {
    size_t room;
    if (count > capacity)
        fail("tern_vector: the count, %zu, is more than the capacity, %zu", count, capacity);
    if (ckd_mul(&room, capacity, item_size) || room > PTRDIFF_MAX)
        fail("an array of %zu items is too large; is the count negative?", capacity);
    void *items;
    memcpy((void *)&items, field, sizeof items);
    uint64_t present = items ? count + 1 : 0;
    transfer(archive, &present, sizeof present);
    if (archive->pass == UNPACKING) {
        if (present && present - 1 != count)
            refuse(archive, "an array's count is", count, present - 1);
        items = present ? memory_get(room) : nullptr;
        if (items && archive->fresh)
            memory_fault_in(items, count * item_size);
        memcpy(field, (void *)&items, sizeof items);
    } else if (items && archive->pass != MEASURING) {
        vector_add(&arrays, items);
    }
    if (items)
        transfer(archive, items, count * item_size);
}

void tern_array_(tern_archive *archive, void *field, size_t item_size, size_t count) {
    tern_vector_(archive, field, item_size, count, count);
}

bool tern_unpacking(const tern_archive *archive) {
    return archive->pass == UNPACKING;
}

uint32_t tern_version(const tern_archive *archive) {
    return archive->version;
}

/* With `expected`, the pass has to match it. */
static void make_pass(struct object *object, tern_archive *archive,
                      const struct archive_form *expected) {
    const struct hook_frame frame = object_enter_hook(object, "the serialise function");
    object->collection->type->serialise(object_state(object), archive);
    if (expected && archive->form.size != expected->size)
        refuse(archive, "its bytes come to", archive->form.size, expected->size);
    if (expected && archive->form.fields != expected->fields)
        fail("the serialise function packs and unpacks differently: the sizes of its fields differ "
             "or are in another order");
    object_leave_hook(frame);
}

static void run_hook(struct object *object, void (*hook)(void *), const char *name) {
    if (!hook)
        return;
    const struct hook_frame frame = object_enter_hook(object, name);
    hook(object_state(object));
    object_leave_hook(frame);
}

static void free_state(struct object *object) {
    run_hook(object, object->collection->type->destroy, "the DESTROY hook");
    while (arrays.count)
        free(arrays.at[--arrays.count]);
}

static tern_archive start_pass(const struct object *object, enum pass pass) {
    return (tern_archive){.pass = pass, .version = object->collection->type->version};
}

struct archive_form archive_measure(struct object *object) {
    tern_archive archive = start_pass(object, MEASURING);
    make_pass(object, &archive, nullptr);
    return archive.form;
}

static void pack(struct object *object, char *bytes, struct archive_form form) {
    tern_archive archive = start_pass(object, PACKING);
    archive.bytes = bytes;
    archive.limit = form.size;
    make_pass(object, &archive, &form);
}

void archive_pack(struct object *object, char *bytes, struct archive_form form) {
    pack(object, bytes, form);
    arrays.count = 0;
}

void archive_pack_away(struct object *object, char *bytes, struct archive_form form) {
    pack(object, bytes, form);
    free_state(object);
}

void archive_unpack(struct object *object, const char *bytes, struct archive_form form,
                    uint32_t version, bool fresh) {
    tern_archive archive = {UNPACKING, version, (char *)bytes, form.size, {0, 0}, fresh};
    make_pass(object, &archive, &form);
    run_hook(object, object->collection->type->restored, "the RESTORED hook");
}

void archive_release(struct object *object) {
    tern_archive archive = start_pass(object, LISTING);
    make_pass(object, &archive, nullptr);
    free_state(object);
}

void archive_close(void) {
    vector_free(&arrays);
}
