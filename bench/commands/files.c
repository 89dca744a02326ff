#include "files.h"

#include "resizing/job.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { OBJECTS_A_JOB = 10, OBJECTS_A_HOP = 4, OBJECTS_A_QUEUED_JOB = 50000 };

static FILE *create(const char *name) {
    FILE *file = fopen(name, "w");
    if (!file)
        err(EXIT_FAILURE, "cannot write %s", name);
    return file;
}

/* For 64 cores, at a load of about 75%. */
static void write_workload(long jobs) {
    FILE *file = create("jobs.swf");
    unsigned short seed[3] = {4, 5, 6};
    double submitted = 0;
    for (long job = 1; job <= jobs; job++) {
        submitted -= 550 * log(1 - erand48(seed));
        const double seconds = 10 * pow(1000, erand48(seed));
        const int size = 1 << (int)(7 * erand48(seed));
        fprintf(file, "%ld %.0f 0 %.0f %d -1 -1 %d %.0f -1 1 1 1 1 1 1 -1 -1\n", job, submitted,
                seconds, size, size, 3 * seconds);
    }
    fclose(file);
}

static void write_queue(long jobs) {
    FILE *file = create("jobs");
    for (long job = 0; job < jobs; job++)
        fprintf(file, "-n 1 '%s' --n 6\n", beside("queens"));
    fclose(file);
}

static void write_trace(long hops) {
    struct command command = {};
    add_word(&command, "%s", beside("observed-ring"));
    add_words(&command, words("%ld --tern-report=report.json --tern-trace=trace.json "
                              "--tern-trace-limit=256",
                              hops));
    free(output_of(&command));
}

struct growth time_file_commands(long count) {
    struct growth growth = {};
    growth_time(&growth, "replay-save",
                words("replay --generate hotspot --objects %ld --save loads --lb refine", count));
    growth_time(&growth, "replay", "replay loads --lb refine");
    growth_time(&growth, "replay-all", "replay loads");
    write_trace(count / OBJECTS_A_HOP);
    growth_time(&growth, "report", "report report.json -o page.html");
    growth_time(&growth, "report-trace", "report report.json trace.json -o page.html");
    write_workload(count / OBJECTS_A_JOB);
    growth_time(&growth, "sched-replay", "sched replay --cores 64 jobs.swf");
    write_queue(1 + (count - 1) / OBJECTS_A_QUEUED_JOB);
    growth_time(&growth, "sched-run", words("sched run --cores 1 --queue %s jobs", job_name()));
    growth_time(&growth, "power", "power");
    return growth;
}
