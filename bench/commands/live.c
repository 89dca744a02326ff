#include "live.h"

#include "resizing/job.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

double host_memory(const char *name) {
    FILE *file = fopen("/proc/meminfo", "r");
    char text[4096] = "";
    if (!file || !fread(text, 1, sizeof text - 1, file))
        err(EXIT_FAILURE, "cannot read /proc/meminfo");
    fclose(file);
    return 1024 * figure_in(text, name);
}

static double memory_in_use(void) {
    return host_memory("AnonPages") + host_memory("Shmem");
}

static void time_verb(struct growth *growth, const char *name, const char *verb,
                      const char *arguments) {
    const double start = now();
    free(job_command(verb, arguments));
    growth_add(growth, name, 1e3 * (now() - start), "ms");
}

/* The job checks every object's bytes before it reports. */
static void time_change(struct growth *growth, struct job *job, const char *name, const char *verb,
                        const char *arguments) {
    time_verb(growth, name, verb, arguments);
    job_await_report(job);
}

static json_t *await_status(const char *field) {
    for (;; usleep(10000)) {
        json_t *status = job_status();
        const json_t *value = json_object_get(status, field);
        if (json_is_true(value) || json_is_number(value))
            return status;
        json_decref(status);
    }
}

static void time_recovery(struct growth *growth) {
    json_t *status = await_status("standby_ready");
    kill(job_pid(status, 1), SIGKILL);
    json_decref(status);
    status = await_status("last_recovery_seconds");
    growth_add(growth, "recover",
               1e3 * json_number_value(json_object_get(status, "last_recovery_seconds")), "ms");
    json_decref(status);
}

struct growth time_live_commands(const struct work *work) {
    struct growth growth = {};
    const double used = memory_in_use();
    struct job job = job_start(work, nullptr, "-n 2", "--tern-checkpoint=off --tern-lb=none");
    time_verb(&growth, "status", "status", nullptr);
    growth_time(&growth, "list", "list");
    /* The first two fill untouched memory. */
    time_verb(&growth, "checkpoint-first", "checkpoint", nullptr);
    free(job_command("checkpoint", ""));
    time_verb(&growth, "checkpoint", "checkpoint", nullptr);
    growth_add(&growth, "memory", (memory_in_use() - used) / (1 << 20), "MiB");
    time_recovery(&growth);
    time_verb(&growth, "stop", "stop", "--dir saved");
    job_finish(&job);

    const double start = now();
    job = job_start(work, nullptr, "-n 1", "--tern-checkpoint=off --tern-restart=saved");
    growth_add(&growth, "restart", 1e3 * (now() - start), "ms");
    time_change(&growth, &job, "resize", "resize", "2");
    time_change(&growth, &job, "mask", "mask", "10");
    time_change(&growth, &job, "unmask", "mask", "11");
    job_stop(&job);
    return growth;
}
