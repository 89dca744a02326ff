/* An MPI program that runs Tern twice: resize-embedder FOLDER. Run N goes on until FOLDER/N exists.
 * In between, every process has to be back. */
#include <mpi.h>
#include <tern.h>

#include <stdio.h>
#include <unistd.h>

struct post {
    int launched_on;
};
#define POST_ENTRIES(X) X(SIGNAL, post_join) X(SIGNAL, post_work) X(MESSAGE, post_decide, int)
TERN_OBJECT(post, POST_ENTRIES);

static char end[4096];
static int process;
static tern_collection posts;

static void post_serialise(struct post *post, tern_archive *archive) {
    tern_value(archive, &post->launched_on);
}

static void post_join(struct post *post) {
    post->launched_on = process;
}

static void post_work(struct post *post) {
    usleep(1000);
    if (post->launched_on % tern_ranks() != tern_rank())
        tern_fail("a member is on the wrong rank");
    tern_allreduce(post_decide, TERN_MAX, &(int){!access(end, F_OK)});
}

static void post_decide(struct post *, const int *over) {
    if (!*over)
        tern_step(post_work);
}

static void create(int, char **) {
    posts = tern_create_signal(post_join, tern_each_rank());
}

static void work(int, char **) {
    tern_signal(post_work, tern_all(posts));
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &process);
    tern_open(MPI_COMM_WORLD, argc, argv);
    int status = tern_run(create);
    for (int run = 1; run <= 2; run++) {
        snprintf(end, sizeof end, "%s/%d", argv[1], run);
        status |= tern_run(work);
        int back = tern_rank() == process, all;
        MPI_Allreduce(&back, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        if (process == 0)
            fprintf(stderr, "run %d ended with %d of %d\n", run, all, tern_ranks());
    }
    tern_close();
    MPI_Finalize();
    return status;
}
