/* tern-bench-resizing: what masks and resizes cost. */
#include "job.h"
#include "peers/floors.h"

#include <err.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MIB = 1 << 20, MOST_SAMPLES = 5 };

static struct {
    struct machine machine;
    struct work work;
    size_t samples;
    double cold_copy; /* of all the objects */
} bench;

/* The target is 3 cold copies of the bytes that change process, and 10 ms. */
static void report_stop(const char *name, double *seconds, double share) {
    report(name, 1e3 * median(seconds, bench.samples), "ms", 1e3 * 3 * share * bench.cold_copy + 10,
           words("the program is stopped; %.0f%% of its bytes change process", 100 * share));
}

static double processor_seconds(pid_t pid) {
    glob_t threads;
    double seconds = 0;
    if (glob(words("/proc/%d/task/*/schedstat", pid), 0, nullptr, &threads))
        errx(EXIT_FAILURE, "process %d is gone", pid);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char line[96] = "";
        FILE *file = fopen(threads.gl_pathv[i], "r");
        seconds += file && fgets(line, sizeof line, file) ? 1e-9 * strtod(line, nullptr) : 0;
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return seconds;
}

static void report_masked(const char *name, size_t rank) {
    json_t *status = job_status();
    const pid_t pid = job_pid(status, rank);
    const double used = processor_seconds(pid), start = now();
    usleep(bench.samples > 1 ? 2000000 : 20000);
    report(name, 100 * (processor_seconds(pid) - used) / (now() - start), "%", 1,
           "of a core, by all threads of the masked process");
    json_decref(status);
}

static void time_masks(void) {
    double shrinking[MOST_SAMPLES], growing[MOST_SAMPLES];
    for (size_t i = 0; i < bench.samples; i++) {
        struct job job =
            job_start(&bench.work, nullptr, "-n 2 --no-standby", "--tern-checkpoint=off");
        job_change(&job, "mask", i % 2 ? "10" : "01");
        shrinking[i] = job.stopped;
        if (i < 2)
            report_masked(i ? "masked-cpu" : "masked-cpu-rank-0", i);
        job_change(&job, "mask", "11");
        growing[i] = job.stopped;
        job_stop(&job);
    }
    report_stop("mask-2-to-1", shrinking, 0.5);
    report_stop("mask-1-to-2", growing, 0.5);
}

static void time_resizes(void) {
    double growing[MOST_SAMPLES], shrinking[MOST_SAMPLES], grown[MOST_SAMPLES], born[MOST_SAMPLES];
    for (size_t i = 0; i < bench.samples; i++) {
        struct job job = job_start(&bench.work, nullptr, "-n 1", nullptr);
        job_change(&job, "resize", "2");
        growing[i] = job.stopped;
        grown[i] = job.step;
        job_stop(&job);
        job = job_start(&bench.work, nullptr, "-n 2", nullptr);
        born[i] = job.step;
        job_change(&job, "resize", "1");
        shrinking[i] = job.stopped;
        job_stop(&job);
    }
    report_stop("resize-1-to-2", growing, 1);
    report_stop("resize-2-to-1", shrinking, 1);
    report("step-after-resize", median(grown, bench.samples) / median(born, bench.samples), "ratio",
           1.1, "the first steps after 1 to 2 ranks, over those of a job started on 2");
}

static double bytes_on_link(void) {
    FILE *file = fopen("/proc/self/net/dev", "r");
    double bytes = 0;
    for (char line[512]; file && fgets(line, sizeof line, file);) {
        char *at = strstr(line, HOST_LINK ":");
        at = at ? at + strlen(HOST_LINK ":") : nullptr;
        for (int column = 0; at && column <= 8; column++) {
            const double count = strtod(at, &at);
            bytes += column % 8 ? 0 : count; /* received, and sent */
        }
    }
    if (file)
        fclose(file);
    return bytes;
}

static double objects_on(const char *host) {
    json_t *status = job_status(), *ranks = json_object_get(status, "ranks");
    double objects = 0;
    for (size_t i = 0; i < json_array_size(ranks); i++)
        if (!strcmp(json_string_value(json_object_get(json_array_get(ranks, i), "host")), host))
            objects += json_number_value(json_object_get(json_array_get(ranks, i), "objects"));
    json_decref(status);
    return objects;
}

/* Where both hosts stay, all of the state also crosses once as the buddies' copies. */
static void count_crossing(struct job *job, const char *name, const char *arguments, bool buddies) {
    const double bytes = bytes_on_link(), objects = objects_on(SECOND_HOST);
    job_change(job, "resize", arguments);
    const double least = fabs(objects_on(SECOND_HOST) - objects);
    const double crossed = (bytes_on_link() - bytes) / (double)bench.work.bytes -
                           (buddies ? (double)bench.work.objects : 0);
    report(name, crossed / least, "ratio", 1.2,
           words("bytes on the link, buddy copies aside, over the %.0f objects that one host gains",
                 least));
}

static void count_crossings(void) {
    if (!bench.machine.second_host) {
        report("resize-across-hosts", NAN, "ratio", 1.2, bench.machine.no_hosts);
        return;
    }
    struct job job = job_start(&bench.work, &bench.machine, "-n 2 --no-standby --hosts " FIRST_HOST,
                               "--tern-checkpoint=off --tern-lb=none");
    count_crossing(&job, "resize-onto-a-host", "4 --hosts " FIRST_HOST "," SECOND_HOST, false);
    count_crossing(&job, "resize-across-hosts", "5 --hosts " FIRST_HOST ":4," SECOND_HOST ":1",
                   true);
    job_stop(&job);
}

int main(int argc, char **argv) {
    const settings s =
        read_settings(argc, argv, "Measures masks and resizes of a job with 128 objects of 1 MiB.");
    bench.work = (struct work){.objects = s.quick ? 8 : 128, .bytes = s.quick ? MIB / 16 : MIB};
    bench.samples = s.quick ? 1 : MOST_SAMPLES;
    open_machine(&bench.machine);
    double copies[MOST_SAMPLES];
    for (size_t i = 0; i < bench.samples; i++)
        copies[i] = floor_cold_copy(&bench.work, bench.machine.cpus);
    bench.cold_copy = median(copies, bench.samples);
    report("cold-copy", 1e3 * bench.cold_copy, "ms", NAN,
           "of all the objects, on one core, into untouched memory");
    time_masks();
    if (!s.quick) {
        time_resizes();
        count_crossings();
    }
    close_machine(&bench.machine);
    return EXIT_SUCCESS;
}
