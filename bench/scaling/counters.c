#include "counters.h"

#include "runtime/post.h"

#include <err.h>
#include <fcntl.h>
#include <jansson.h>
#include <mpi.h>
#include <pthread.h>
#include <search.h>
#include <sys/mman.h>
#include <unistd.h>

/* Declares the pair that the linker's --wrap makes of a function, and begins the wrapper. */
#define WRAP(type, name, ...)                               \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name); \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    type wrap_##name(__VA_ARGS__)

static struct row early;
struct row *own_row = &early;
struct board *board;

WRAP(void, world_open, int handle) {
    real_world_open(handle);
    const char *path = getenv(BOARD_VARIABLE);
    const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    board = mmap(nullptr, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (board == MAP_FAILED || world.processes > BOARD_ROWS)
        errx(EXIT_FAILURE, "this program is for the launches of tern-bench-scaling only");
    close(file);
    own_row = memcpy(&board->rows[world.process], &early, sizeof early);
    own_row->pid = getpid();
}

WRAP(void, pause_resume, void) {
    real_pause_resume();
    own_row->counts[RESUMES]++;
}

/* Messages. Under --tern-transport=mpi, all that leave or reach a rank pass these two. */

static void count(enum counter way, enum msg_kind kind, size_t meta, size_t payload) {
    const int64_t bytes = (int64_t)msg_measure(meta, payload);
    if (kind == MSG_PROBE || kind == MSG_SUMMARY) {
        own_row->counts[ROUND_MESSAGES]++;
        own_row->counts[ROUND_BYTES] += bytes;
    } else if (kind != MSG_CENSUS && kind != MSG_WAVE && kind != MSG_WAVE_BACK &&
               kind != MSG_DESK) {
        own_row->counts[BYTES] += bytes;
        own_row->counts[way]++;
    }
}

/* A payload in fragments counts whole, with the message that announces it. */
WRAP(int, MPI_Isend, const void *batch, int size, MPI_Datatype type, int process, int tag,
     MPI_Comm communicator, MPI_Request *request) {
    for (size_t at = 0; at < (size_t)size;) {
        const struct msg *m = (const struct msg *)((const char *)batch + at);
        at += msg_size(m);
        own_row->counts[ROUNDS] += m->kind == MSG_PROBE && process == 1;
        if (m->kind != MSG_FRAGMENT)
            count(SENT, m->kind, msg_whole_meta(m).size,
                  m->flags & MSG_STREAMED ? *(const uint64_t *)msg_inline(m) : m->size);
    }
    return real_MPI_Isend(batch, size, type, process, tag, communicator, request);
}

WRAP(void, scheduler_receive, const struct msg *m) {
    own_row->counts[ROUNDS] += m->kind == MSG_PROBE;
    count(RECEIVED, m->kind, msg_whole_meta(m).size, msg_payload(m).size);
    real_scheduler_receive(m);
}

/* Memory. Blocks are listed, since the runtime also frees some that the C library has made. */

struct block {
    uintptr_t address;
    size_t size;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks;

static int compare_blocks(const void *first, const void *second) {
    const struct block *a = first;
    const struct block *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

static void *note(void *memory, size_t size);
static void forget(uintptr_t address);

WRAP(void *, malloc, size_t size) {
    return note(real_malloc(size), size);
}

WRAP(void *, calloc, size_t count, size_t size) {
    return note(real_calloc(count, size), count * size);
}

WRAP(void *, realloc, void *memory, size_t size) {
    forget((uintptr_t)memory);
    return note(real_realloc(memory, size), size);
}

WRAP(void, free, void *memory) {
    forget((uintptr_t)memory);
    real_free(memory);
}

/* These pages count as if all were touched. */
WRAP(void *, memory_pages, size_t size) {
    return note(real_memory_pages(size), size);
}

WRAP(int, munmap, void *memory, size_t size) {
    forget((uintptr_t)memory);
    return real_munmap(memory, size);
}

static void *note(void *memory, size_t size) {
    struct block *block = real_malloc(sizeof *block);
    if (!memory || !block)
        errx(EXIT_FAILURE, "out of memory");
    *block = (struct block){(uintptr_t)memory, size};
    pthread_mutex_lock(&lock);
    (void)tsearch(block, &blocks, compare_blocks);
    own_row->memory += (int64_t)size;
    own_row->peak = MAX_OF(own_row->peak, own_row->memory);
    pthread_mutex_unlock(&lock);
    return memory;
}

static void forget(uintptr_t address) {
    pthread_mutex_lock(&lock);
    struct block *const *found = tfind(&(struct block){address, 0}, &blocks, compare_blocks);
    if (found) {
        struct block *block = *found;
        own_row->memory -= (int64_t)block->size;
        (void)tdelete(block, &blocks, compare_blocks);
        real_free(block);
    }
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void count_json_too(void) {
    json_set_alloc_funcs(wrap_malloc, wrap_free);
}
