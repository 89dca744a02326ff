/* An MPI program that hands one part of each of its phases to Tern. */
#include <mpi.h>
#include <stdio.h>
#include <tern.h>

struct account {
    long balance;
};

#define ACCOUNT_ENTRIES(X)        \
    X(SIGNAL, account_open)       \
    X(MESSAGE, account_pay, long) \
    X(MESSAGE, account_total, long)
TERN_OBJECT(account, ACCOUNT_ENTRIES);

/* Rank 0's variables carry the input, and whichever rank has account 0 gets the output. */
static tern_collection accounts;
static long payment, total;

static void account_serialise(struct account *a, tern_archive *archive) {
    tern_value(archive, &a->balance);
}

static void account_open(struct account *a) {
    a->balance = tern_index(0);
}

static void account_pay(struct account *a, const long *amount) {
    a->balance += *amount;
    tern_reduce(account_total, tern_at(tern_own_collection(), 0), TERN_SUM, &a->balance);
}

static void account_total(struct account *a, const long *sum) {
    (void)a;
    total = *sum;
}

static void set_up(int argc, char **argv) {
    (void)argc, (void)argv;
    accounts = tern_create_signal(account_open, tern_grid(10));
}

static void pay(int argc, char **argv) {
    (void)argc, (void)argv;
    tern_send(account_pay, tern_all(accounts), &payment);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    tern_open(MPI_COMM_WORLD, argc, argv);
    int status = tern_run(set_up);
    for (payment = 100; payment <= 200 && status == 0; payment += 100) {
        total = 0;
        status = tern_run(pay);
        MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
        if (tern_rank() == 0)
            printf("paid %ld each, and the accounts hold %ld\n", payment, total);
    }
    tern_close();
    MPI_Finalize();
    return status;
}
