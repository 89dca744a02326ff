/* The passes that an object's one serialise function makes. */
#ifndef RUNTIME_MODEL_ARCHIVE_H
#define RUNTIME_MODEL_ARCHIVE_H

#include "runtime/model/object.h"

/* What a pass went over. Passes of a correct function agree on it. */
struct archive_form {
    uint64_t size;
    uint64_t fields; /* a hash of their sizes, in order */
};

struct archive_form archive_measure(struct object *object);

/* Both pack into `form.size` bytes. The second then releases the state as archive_release does. */
void archive_pack(struct object *object, char *bytes, struct archive_form form);
void archive_pack_away(struct object *object, char *bytes, struct archive_form form);

/* Fills a zeroed object, and runs its RESTORED hook. `fresh` says that the heap has yet to be used.
 */
void archive_unpack(struct object *object, const char *bytes, struct archive_form form,
                    uint32_t version, bool fresh);

/* Runs the DESTROY hook, and frees the object's arrays. */
void archive_release(struct object *object);

void archive_close(void);

#endif
