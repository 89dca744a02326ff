#include "tools/control/summary.h"

#include "runtime/link/channel.h"

#include <stdio.h>
#include <string.h>

static const char *protection_of(const json_t *status) {
    if (!field_flag(status, "protected"))
        return "no: a failure would start it again from the beginning";
    return strcmp(field_text(status, "against"), "host") != 0
               ? "against the loss of processes, but not of a host"
               : "against the loss of processes, and of one host";
}

static void print_checkpoints(const json_t *status) {
    const json_t *last = json_object_get(status, "last_checkpoint");
    printf("checkpoints: %lld", field_whole(status, "checkpoints"));
    if (json_is_object(last))
        printf("; the last, %.1f s ago, held %.3g MiB, took %.3g ms and blocked for %.3g ms",
               field_real(last, "age"), field_real(last, "bytes") / (1 << 20),
               field_real(last, "seconds") * 1e3, field_real(last, "blocked") * 1e3);
    const char *directory = field_text(status, "directory");
    printf("\non disk:     %s\n", *directory ? directory : "no directory is set");
}

static void print_ranks(const json_t *ranks) {
    printf("\n%6s %8s %10s %7s  %s\n", "rank", "pid", "objects", "busy", "host");
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        const json_t *rank = json_array_get(ranks, i);
        printf("%6lld %8lld %10lld ", field_whole(rank, "rank"), field_whole(rank, "pid"),
               field_whole(rank, "objects"));
        if (field_flag(rank, "active"))
            printf("%6.0f%%", 100 * field_real(rank, "busy"));
        else
            printf("%7s", "asleep");
        printf("  %s\n", field_text(rank, "host"));
    }
}

static void print_supervision(const json_t *status) {
    printf("protected:   %s\n", protection_of(status));
    print_checkpoints(status);
    printf("standby:     %s\n", field_flag(status, "standby_ready") ? "ready" : "none is ready");
    printf("recoveries:  %lld", field_whole(status, "recoveries"));
    if (field_whole(status, "recoveries"))
        printf("; the last took %.3g ms", field_real(status, "last_recovery_seconds") * 1e3);
    const json_t *hosts = json_object_get(status, "hosts");
    for (size_t i = 0; i < json_array_size(hosts); i++) {
        const json_t *host = json_array_get(hosts, i);
        printf("%s%s (%s)", i ? ", " : "\nhosts:       ", field_text(host, "host"),
               field_text(host, "role"));
    }
    putchar('\n');
}

void summary_print(const json_t *status) {
    printf("job:         %s, %s, at step %lld after %.1f s, in generation %lld\n",
           field_text(status, "job"), field_text(status, "state"), field_whole(status, "step"),
           field_real(status, "seconds"), field_whole(status, "generation"));
    printf("size:        %lld ranks, %lld of them active; efficiency %.0f%%\n",
           field_whole(status, "size"), field_whole(status, "active"),
           100 * field_real(status, "efficiency"));
    if (field_flag(status, "supervised"))
        print_supervision(status);
    print_ranks(json_object_get(status, "ranks"));
}
