#include "runtime/model/output.h"

#include "runtime/image/image.h"
#include "runtime/model/sequencer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

struct outputs outputs;

void tern_output_bytes(const char *path, const void *bytes, size_t size) {
    require_context("tern_output", IN_SENDER);
    if (!path || !*path || strlen(path) >= PATH_MAX)
        fail("tern_output: the path is empty, or longer than %d bytes", PATH_MAX - 1);
    if (size > PTRDIFF_MAX || (size && !bytes))
        fail("tern_output: the record is a null pointer, or its size is negative");
    const size_t start = strlen(path) + 1;
    struct payload_spare spare;
    struct payload request;
    char *room = payload_build(&request, start + size, transport_shares_with(ROOT), &spare);
    memcpy(room, path, start);
    msg_copy_bytes(room + start, bytes, size);
    sequencer_output(request);
    payload_release(request);
}

void tern_output(const char *path, const char *format, ...) {
    char *record;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&record, format, arguments);
    va_end(arguments);
    if (size < 0)
        fail("tern_output: the record can't be formatted: %s", strerror(errno));
    tern_output_bytes(path, record, (size_t)size);
    free(record);
}

static struct key key_of(const char *path) {
    const XXH128_hash_t hash = XXH3_128bits(path, strlen(path));
    return (struct key){{hash.low64, hash.high64}};
}

/* A pipe or a terminal can't be cut back, and is taken as it is. */
static struct output *open_output(const char *path, uint64_t length) {
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    struct stat status;
    if (file < 0 || fstat(file, &status))
        fail("tern_output can't open %s: %s", path, strerror(errno));
    /* Two paths may lead to one file. */
    const struct key identity = {{status.st_dev, status.st_ino, 1}};
    const union value known = table_get(&outputs.positions, identity);
    if (known.number) {
        close(file);
        table_set(&outputs.positions, key_of(path), known);
        return &outputs.files.at[known.number - 1];
    }
    if (S_ISREG(status.st_mode) && (uint64_t)status.st_size < length)
        fail("the checkpoint follows the first %" PRIu64 " bytes of the output file %s, which has "
             "only %" PRIu64 "; put that file back",
             length, path, (uint64_t)status.st_size);
    if (S_ISREG(status.st_mode) && ftruncate(file, (off_t)length))
        fail("tern_output can't write to %s: %s", path, strerror(errno));
    const size_t size = strlen(path) + 1;
    vector_add(&outputs.files, (struct output){.path = memcpy(memory_get(size), path, size),
                                               .file = file,
                                               .seekable = S_ISREG(status.st_mode),
                                               .length = length});
    table_set(&outputs.positions, key_of(path), (union value){outputs.files.count});
    table_set(&outputs.positions, identity, (union value){outputs.files.count});
    return &outputs.files.at[outputs.files.count - 1];
}

static void add_pending(struct output *output, const char *bytes, size_t size) {
    if (output->size + size > output->room) {
        output->room = 2 * output->size + size;
        output->pending = memory_resize(output->pending, output->room);
    }
    msg_copy_bytes(output->pending + output->size, bytes, size);
    output->size += size;
}

static void write_pending(struct output *output, size_t size) {
    for (size_t at = 0; at < size;) {
        /* A replaced rank that thaws then writes the same bytes to the same place. */
        const ssize_t written = output->seekable
                                    ? pwrite(output->file, output->pending + at, size - at,
                                             (off_t)(output->length + at))
                                    : write(output->file, output->pending + at, size - at);
        if (written < 0 && errno != EINTR) {
            output->size = 0;
            fail("tern_output can't write to %s: %s", output->path, strerror(errno));
        }
        at += written > 0 ? (size_t)written : 0;
    }
    if (size)
        memmove(output->pending, output->pending + size, output->size - size);
    output->length += size;
    output->size -= size;
    output->covered = 0;
}

void output_append(struct payload request) {
    const char *path = request.bytes;
    const size_t start = strlen(path) + 1;
    const uint64_t position = table_get(&outputs.positions, key_of(path)).number;
    add_pending(position ? &outputs.files.at[position - 1] : open_output(path, 0), path + start,
                request.size - start);
}

void output_restore(const char *path, uint64_t length, struct payload pending) {
    struct output *output = open_output(path, length);
    add_pending(output, pending.bytes, pending.size);
    write_pending(output, pending.size);
}

void output_adopt(const char *path, uint64_t length, struct payload pending) {
    add_pending(open_output(path, length), pending.bytes, pending.size);
}

void outputs_commit_all(void) {
    for (size_t i = 0; i < outputs.files.count; i++)
        write_pending(&outputs.files.at[i], outputs.files.at[i].size);
}

void outputs_tick(void) {
    if (!outputs.deferred)
        outputs_commit_all();
}

void image_defer_output(void) {
    outputs.deferred = true;
}

size_t image_pending_output(void) {
    size_t size = 0;
    for (size_t i = 0; i < outputs.files.count; i++)
        size += outputs.files.at[i].size;
    return size;
}

void image_commit_output(void) {
    for (size_t i = 0; i < outputs.files.count; i++)
        write_pending(&outputs.files.at[i], outputs.files.at[i].covered);
}

int *image_output_files(size_t *count) {
    int *files = memory_zeroed(outputs.files.count, sizeof *files);
    for (size_t i = 0; i < outputs.files.count; i++)
        files[i] = outputs.files.at[i].file;
    *count = outputs.files.count;
    return files;
}

void outputs_give_up(void) {
    for (size_t i = 0; i < outputs.files.count; i++) {
        if (outputs.files.at[i].seekable)
            close(outputs.files.at[i].file);
        else
            vector_add(&outputs.pipes, outputs.files.at[i].file);
        free(outputs.files.at[i].path);
        free(outputs.files.at[i].pending);
    }
    vector_free(&outputs.files);
    table_free(&outputs.positions);
    outputs.deferred = false;
}

void outputs_close(void) {
    outputs_give_up();
    while (outputs.pipes.count)
        close(outputs.pipes.at[--outputs.pipes.count]);
    vector_free(&outputs.pipes);
}
