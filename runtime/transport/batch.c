#include "runtime/transport/batch.h"

#include "runtime/base/clock.h"
#include "runtime/transport/world.h"

#include <mpi.h>
#include <sched.h>

enum { MOST_FLYING = 256, MOST_FLYING_TO_ONE = 16, MOST_OPEN = 256, MOST_A_POLL = 16, TAG = 1 };

/* MPICH 5 on UCX never completes a receive from any source whose message has come already. */
#if defined MPICH_NUMVERSION && MPICH_NUMVERSION >= 40200000
static constexpr bool PROBES_FIRST = true;
#else
static constexpr bool PROBES_FIRST = false;
#endif

struct batch_counts batches;

static struct {
    struct batch *open[MOST_OPEN];
    struct batch *flying[MOST_FLYING + MOST_OPEN];
    MPI_Request requests[MOST_FLYING + MOST_OPEN];
    struct batch *spare;
    struct batch *incoming;
    MPI_Request receiving;
    bool listening;
    int64_t unanswered; /* batches sent less batches received */
} mpi;

static struct batch *take_spare(void) {
    struct batch *batch = mpi.spare;
    if (!batch)
        return memory_get(sizeof *batch);
    mpi.spare = batch->next;
    return batch;
}

static void keep_spare(struct batch *batch) {
    batch->next = mpi.spare;
    mpi.spare = batch;
}

static void reap(void) {
    int finished[COUNT_OF(mpi.requests)];
    MPI_Status statuses[COUNT_OF(mpi.requests)];
    int count;
    if (!batches.flying)
        return;
    batches.calling = true;
    MPI_Testsome((int)batches.flying, mpi.requests, &count, finished, statuses);
    batches.calling = false;
    for (size_t i = batches.flying; count > 0 && i--;) {
        if (mpi.requests[i] != MPI_REQUEST_NULL)
            continue;
        mpi.flying[i]->line->flying--;
        keep_spare(mpi.flying[i]);
        mpi.flying[i] = mpi.flying[--batches.flying];
        mpi.requests[i] = mpi.requests[batches.flying];
    }
}

static void launch(struct batch *batch) {
    batch->line->open = nullptr;
    batch->line->flying++;
    mpi.flying[batches.flying] = batch;
    batches.calling = true;
    MPI_Isend(batch->bytes, (int)batch->used, MPI_BYTE, batch->line->rank, TAG,
              MPI_Comm_f2c(world.handle), &mpi.requests[batches.flying++]);
    batches.calling = false;
    mpi.unanswered++;
}

void batch_flush(void) {
    for (size_t i = 0; i < batches.open; i++)
        launch(mpi.open[i]);
    batches.open = 0;
}

static bool saturated(const struct batch_line *line) {
    return batches.flying >= MOST_FLYING || line->flying >= MOST_FLYING_TO_ONE;
}

static bool open_batch(struct batch_line *line) {
    if (line->open || batches.open == MOST_OPEN)
        batch_flush();
    if (saturated(line))
        reap();
    if (saturated(line))
        return false;
    line->open = mpi.open[batches.open++] = take_spare();
    line->open->line = line;
    line->open->used = 0;
    return true;
}

struct msg *batch_append(struct batch_line *line, size_t bytes) {
    struct msg *m = batch_extend(line, bytes);
    return m || !open_batch(line) ? m : batch_extend(line, bytes);
}

/* The next batch that has come, or nullptr. The caller gives it to keep_spare. */
static struct batch *fetch(int *source) {
    int done = true;
    int size;
    MPI_Status status = {.MPI_SOURCE = MPI_ANY_SOURCE};
    if (!mpi.listening) {
        if (PROBES_FIRST)
            MPI_Iprobe(MPI_ANY_SOURCE, TAG, MPI_Comm_f2c(world.handle), &done, &status);
        if (!done)
            return nullptr;
        mpi.incoming = take_spare();
        MPI_Irecv(mpi.incoming->bytes, BATCH_BYTES, MPI_BYTE, status.MPI_SOURCE, TAG,
                  MPI_Comm_f2c(world.handle), &mpi.receiving);
        mpi.listening = true;
    }
    MPI_Test(&mpi.receiving, &done, &status);
    if (!done)
        return nullptr;
    MPI_Get_count(&status, MPI_BYTE, &size);
    mpi.listening = false;
    mpi.unanswered--;
    mpi.incoming->used = (size_t)size;
    *source = status.MPI_SOURCE;
    return mpi.incoming;
}

bool batch_poll(void (*receive)(const struct msg *m, int source)) {
    for (int count = 0; count < MOST_A_POLL; count++) {
        int source;
        struct batch *batch = fetch(&source);
        if (!batch) {
            reap();
            return count > 0;
        }
        for (size_t at = 0; at < batch->used;) {
            const struct msg *m = (const struct msg *)(batch->bytes + at);
            at += msg_size(m);
            receive(m, source);
        }
        keep_spare(batch);
        /* Answers shouldn't wait for another look at the network. */
        if (batches.open)
            break;
    }
    return true;
}

static void discard(const struct msg *, int) {}

/* Nothing is sent any more, so when the sums agree every batch has been received. */
static enum batch_ending drain(bool failing, uint64_t deadline) {
    static int64_t mine[2];
    static int64_t all[2];
    do {
        MPI_Request request;
        mine[0] = mpi.unanswered;
        mine[1] = failing;
        MPI_Iallreduce(mine, all, 2, MPI_INT64_T, MPI_SUM, MPI_Comm_f2c(world.handle), &request);
        for (int done = 0; !done; sched_yield()) {
            if (clock_ticks() > deadline)
                return BATCH_GAVE_UP;
            batch_poll(discard);
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        }
    } while (all[0]);
    while (batches.flying)
        reap();
    return all[1] ? BATCH_CLOSED_FAILING : BATCH_CLOSED;
}

enum batch_ending batch_close(bool failing, uint64_t deadline) {
    batch_flush();
    const enum batch_ending ending = drain(failing, deadline);
    if (ending == BATCH_GAVE_UP)
        return ending;
    if (mpi.listening) {
        MPI_Cancel(&mpi.receiving);
        MPI_Wait(&mpi.receiving, MPI_STATUS_IGNORE);
        keep_spare(mpi.incoming);
        mpi.listening = false;
    }
    while (mpi.spare)
        free(take_spare());
    mpi.unanswered = 0;
    return ending;
}
