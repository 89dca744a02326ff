/* Only numbers and fixed words are written, so they are streamed with no JSON tree. */
#include "lb/dump.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char TAIL[] = "\n]}\n";

enum { BUFFER_SIZE = 1 << 16, LONGEST_PIECE = 512 };

struct lb_dump {
    char path[PATH_MAX];
    int file;
    int failure;      /* the first errno of this phase */
    locale_t numbers; /* the program's own locale might write a decimal comma */
    int32_t rank;
    off_t tail_at, write_at;
    size_t phases, tasks, edges, buffered;
    char buffer[BUFFER_SIZE];
};

static void flush(lb_dump *dump) {
    for (size_t done = 0; done < dump->buffered && !dump->failure;) {
        const ssize_t wrote = pwrite(dump->file, dump->buffer + done, dump->buffered - done,
                                     dump->write_at + (off_t)done);
        if (wrote >= 0)
            done += (size_t)wrote;
        else if (errno != EINTR)
            dump->failure = errno;
    }
    dump->write_at += (off_t)dump->buffered;
    dump->buffered = 0;
}

__attribute__((format(printf, 2, 3))) static void put(lb_dump *dump, const char *format, ...) {
    if (dump->buffered + LONGEST_PIECE > BUFFER_SIZE)
        flush(dump);
    const locale_t programs = uselocale(dump->numbers);
    va_list arguments;
    va_start(arguments, format);
    dump->buffered +=
        (size_t)vsnprintf(dump->buffer + dump->buffered, LONGEST_PIECE, format, arguments);
    va_end(arguments);
    uselocale(programs);
}

/* The schema wants floats to look like floats, and JSON has no NaN. */
static void put_real(lb_dump *dump, const char *key, double value) {
    if (!isfinite(value) || value <= 0)
        value = 0;
    if (value == floor(value) && value < 1e17)
        put(dump, "\"%s\":%.1f", key, value);
    else
        put(dump, "\"%s\":%.17g", key, value);
}

static uint64_t in_63_bits(uint64_t value) {
    return value & (uint64_t)INT64_MAX;
}

static void write_tail(lb_dump *dump) {
    put(dump, "%s", TAIL);
    flush(dump);
    if (!dump->failure)
        dump->tail_at = dump->write_at - (off_t)strlen(TAIL);
}

static int make_parents(char *path) {
    int failure = 0;
    for (char *slash = strchr(path + 1, '/'); slash && !failure; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(path, F_OK) != 0 && mkdir(path, 0777) != 0 && errno != EEXIST)
            failure = errno;
        *slash = '/';
    }
    return failure;
}

static bool name_file(char path[PATH_MAX], const char *directory, int32_t rank) {
    return snprintf(path, PATH_MAX, "%s/data.%d.json", directory, rank) < PATH_MAX;
}

static int create_file(lb_dump *dump, const char *directory, int32_t rank_count) {
    if (*directory == '\0')
        return ENOENT;
    if (!name_file(dump->path, directory, dump->rank))
        return ENAMETOOLONG;
    const int failure = make_parents(dump->path);
    if (failure)
        return failure;
    dump->file = open(dump->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (dump->file < 0)
        return errno;
    dump->numbers = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!dump->numbers)
        return errno;
    put(dump,
        "{\"type\":\"LBDatafile\",\"metadata\":{\"type\":\"LBDatafile\",\"rank\":%d,"
        "\"attributes\":{\"tern_ranks\":%d}},\"phases\":[",
        dump->rank, rank_count);
    write_tail(dump);
    return dump->failure;
}

lb_dump *lb_dump_open(const char *directory, int32_t rank, int32_t rank_count, lb_error *error) {
    lb_dump *dump = calloc(1, sizeof *dump);
    int failure = ENOMEM;
    if (dump) {
        dump->file = -1;
        dump->rank = rank;
        failure = create_file(dump, directory, rank_count);
    }
    if (!failure)
        return dump;
    lb_fail(error, "cannot write load data in '%s': %s", directory, strerror(failure));
    lb_dump_close(dump);
    return nullptr;
}

void lb_dump_remove_from(const char *directory, int32_t rank) {
    char path[PATH_MAX];
    while (name_file(path, directory, rank++) && !unlink(path))
        continue;
}

void lb_dump_begin(lb_dump *dump, uint64_t phase, const tern_lb_rank *self) {
    dump->write_at = dump->tail_at;
    dump->tasks = dump->edges = 0;
    dump->failure = 0;
    put(dump, "%s\n{\"id\":%" PRIu64 ",\"user_defined\":{", dump->phases ? "," : "",
        in_63_bits(phase));
    put_real(dump, "tern_capacity", self->capacity);
    put(dump, ",");
    put_real(dump, "tern_fixed", self->fixed);
    put(dump, ",\"tern_memory\":%" PRIu64 ",\"tern_host\":%d},\"tasks\":[",
        in_63_bits(self->memory), self->host);
}

void lb_dump_add_task(lb_dump *dump, const lb_dump_task *task) {
    put(dump,
        "%s\n{\"entity\":{\"type\":\"object\",\"id\":%" PRIu64 ",\"collection_id\":%" PRIu64
        ",\"home\":%d,\"migratable\":%s",
        dump->tasks++ ? "," : "", in_63_bits(task->id), in_63_bits(task->collection), task->home,
        task->migratable ? "true" : "false");
    for (size_t i = 0; i < task->index_count; i++)
        put(dump, "%s%" PRId64, i ? "," : ",\"index\":[", task->index[i]);
    put(dump, "%s},\"node\":%d,\"resource\":\"cpu\",", task->index_count ? "]" : "", dump->rank);
    put_real(dump, "time", task->time);
    put(dump, ",\"user_defined\":{");
    put_real(dump, "task_serialized_bytes", (double)task->bytes);
    put(dump, "}}");
}

void lb_dump_add_edge(lb_dump *dump, const lb_dump_edge *edge) {
    /* Counts are whole in the schema, and a rare message must not round to none. */
    const double messages = edge->messages > 0 ? fmin(ceil(edge->messages), 1e18) : 0;
    put(dump,
        "%s\n{\"type\":\"SendRecv\",\"from\":{\"type\":\"object\",\"id\":%" PRIu64
        "},\"to\":{\"type\":\"object\",\"id\":%" PRIu64 "},\"messages\":%.0f,",
        dump->edges++ ? "," : "],\"communications\":[", in_63_bits(edge->from),
        in_63_bits(edge->to), messages);
    put_real(dump, "bytes", edge->bytes);
    put(dump, "}");
}

bool lb_dump_end(lb_dump *dump, lb_error *error) {
    put(dump, "]}");
    write_tail(dump);
    if (!dump->failure) {
        dump->phases++;
        return true;
    }
    lb_fail(error, "cannot write %s: %s", dump->path, strerror(dump->failure));
    dump->failure = ftruncate(dump->file, dump->tail_at + (off_t)strlen(TAIL)) == 0 ? 0 : errno;
    dump->write_at = dump->tail_at;
    write_tail(dump);
    return false;
}

void lb_dump_close(lb_dump *dump) {
    if (!dump)
        return;
    if (dump->file >= 0)
        close(dump->file);
    if (dump->numbers)
        freelocale(dump->numbers);
    free(dump);
}
