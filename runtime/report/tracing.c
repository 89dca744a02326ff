#include "runtime/report/tracing.h"

#include "runtime/controller.h"
#include "runtime/report/trace.h"
#include "runtime/report/trace_file.h"

/* Nanoseconds by which the clocks of two ranks may differ. */
enum { SKEW_ON_A_HOST = 200, SKEW_BETWEEN_HOSTS = 1000000 };

/* Goes ahead of a rank's records. */
struct preface {
    int process;
    bool full;
};

static bool recording;

static size_t agree_on_share(void) {
    const size_t room = world.rank == ROOT ? trace_file_room() : 0;
    size_t share = (room + (size_t)world.ranks - 1) / (size_t)world.ranks;
    collective_share(&share, sizeof share);
    recording = share > 0;
    return share;
}

int tracing_start(const char *path, const char *job_id, const json_t *saved, uint64_t limit) {
    const uint64_t skew =
        controller_host_ranks() == world.ranks ? SKEW_ON_A_HOST : SKEW_BETWEEN_HOSTS;
    const int error = world.rank == ROOT ? trace_file_open(path, job_id, saved, limit, skew) : 0;
    trace_start(agree_on_share());
    return error;
}

void tracing_resume(void) {
    trace_limit(agree_on_share());
}

static int append(const struct letter *letters, size_t ranks) {
    struct trace_part *parts = memory_zeroed(ranks, sizeof *parts);
    for (size_t rank = 0; rank < ranks; rank++) {
        const struct preface *preface = letters[2 * rank].bytes;
        const struct letter *records = &letters[2 * rank + 1];
        parts[rank] = (struct trace_part){records->bytes, records->size / sizeof *parts->records,
                                          preface->process, preface->full};
    }
    const int error = trace_file_append(parts, ranks);
    free(parts);
    return error;
}

int tracing_flush(void) {
    if (!recording)
        return 0;
    struct preface preface = {.process = controller_process()};
    size_t count;
    const struct trace_record *records = trace_take(&count, &preface.full);
    collective_write(ROOT, &preface, sizeof preface);
    collective_write(ROOT, records, count * sizeof *records);
    const struct letter *letters = collective_exchange(&count);
    const int error = world.rank == ROOT ? append(letters, count / 2) : 0;
    tracing_resume();
    return error;
}

void tracing_stop(void) {
    trace_stop();
    trace_file_close();
}
