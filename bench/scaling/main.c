/* Counts what each of Tern's operations costs a rank, as the ranks double. */
#include "job.h"

#include "driver/figures.h"

#include <math.h>

enum { FEWEST_RANKS = 8, QUICK_RANKS = 4, QUICK_HOSTS = 2, REPEATS = 16, MASKED_EVERY = 4 };

static struct cluster cluster;
static struct job job;
static int repeats;

struct spread {
    double most, median;
};

static struct spread spread_of(double *values) {
    const double median = median_of(values, (size_t)job.ranks);
    return (struct spread){values[job.ranks - 1], median};
}

static void report_spreads(const char *name, double *messages, double *bytes) {
    double peaks[BOARD_ROWS];
    for (int rank = 0; rank < job.ranks; rank++)
        peaks[rank] = (double)job.board->rows[rank].peak / 1024;
    const struct spread count = spread_of(messages), size = spread_of(bytes);
    const struct spread memory = spread_of(peaks);
    report(words("%s-%d", name, job.ranks), count.most, "messages", NAN,
           words("on the busiest rank, %.0f on the median; bytes %.0f and %.0f; "
                 "memory %.0f and %.0f KiB%s",
                 count.median, size.most, size.median, memory.most, memory.median,
                 cluster.hosts ? "" : "; on one host, for want of namespaces"));
}

/* What has been counted since the last report, which was so many operations. */
static void report_counts(const char *name, int operations) {
    double messages[BOARD_ROWS], bytes[BOARD_ROWS];
    for (int rank = 0; rank < job.ranks; rank++) {
        messages[rank] =
            (double)(job_count(&job, rank, SENT) + job_count(&job, rank, RECEIVED)) / operations;
        bytes[rank] = (double)job_count(&job, rank, BYTES) / operations;
    }
    report_spreads(name, messages, bytes);
    job_mark(&job);
}

static void count_telemetry(void) {
    double messages[BOARD_ROWS], bytes[BOARD_ROWS];
    job_await_rounds(&job, repeats);
    for (int rank = 0; rank < job.ranks; rank++) {
        const double rounds = (double)job_count(&job, rank, ROUNDS);
        messages[rank] = (double)job_count(&job, rank, ROUND_MESSAGES) / rounds;
        bytes[rank] = (double)job_count(&job, rank, ROUND_BYTES) / rounds;
    }
    report_spreads("telemetry", messages, bytes);
    job_mark(&job);
}

static void count_mask(void) {
    char mask[BOARD_ROWS + 1] = "";
    for (int rank = 0; rank < job.ranks; rank++)
        mask[rank] = (rank + 1) % MASKED_EVERY ? '1' : '0';
    job_mask(&job, mask);
    report_counts("mask", 1);
}

static void count_creation(void) {
    job_await_result(&job, ERRAND_CREATE);
    double calls[BOARD_ROWS];
    for (int rank = 0; rank < job.ranks; rank++)
        calls[rank] = (double)job_count(&job, rank, PLACINGS);
    report_counts("placed-grid", 1);
    report(words("place-hook-%d", job.ranks), spread_of(calls).most, "calls", NAN,
           "on the busiest rank, to create that grid");
}

static void count_with_defaults(int ranks) {
    job_start(&job, &cluster, ranks, nullptr);
    job_mark(&job);
    count_telemetry();
    for (int i = 0; i < repeats; i++)
        job_await_result(&job, ERRAND_REDUCE);
    report_counts("reduction", repeats);
    job_await_pause(&job, ERRAND_PAUSE);
    report_counts("pause", 1);
    job_await_pause(&job, ERRAND_STEP);
    report_counts("balance", 1);
    job_checkpoint(&job);
    report_counts("checkpoint", 1);
    job_crash(&job);
    report_counts("restore", 1);
    count_mask();
    job_await_result(&job, ERRAND_REDUCE); /* checks that every object has come through */
    job_stop(&job);
}

static void count_with_diffuse(int ranks) {
    job_start(&job, &cluster, ranks, "--tern-lb=diffuse");
    job_mark(&job);
    job_await_pause(&job, ERRAND_STEP);
    report_counts("diffuse", 1);
    count_creation();
    job_stop(&job);
}

int main(int argc, char **argv) {
    const settings given = read_settings(
        argc, argv, "Counts the messages, bytes and memory of a rank, on 8 to 64 ranks.");
    cluster = cluster_open(given.quick ? QUICK_HOSTS : CLUSTER_MOST_HOSTS);
    repeats = given.quick ? 1 : REPEATS;
    for (int ranks = given.quick ? QUICK_RANKS : FEWEST_RANKS;
         ranks <= (given.quick ? QUICK_RANKS : BOARD_ROWS); ranks *= 2) {
        count_with_defaults(ranks);
        count_with_diffuse(ranks);
    }
    cluster_close(&cluster);
    return 0;
}
