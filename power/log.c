#include "power/log.h"

#include "power/folder.h"

#include <math.h>

FILE *log_open(const char *folder, int process, bool appending) {
    char *path = formatted("%s/chip-%d.csv", folder, process);
    FILE *log = folder_make(folder) ? fopen(path, appending ? "ae" : "we") : NULL;
    free(path);
    if (!log)
        return NULL;
    /* A killed rank then leaves whole rows. */
    setvbuf(log, NULL, _IOLBF, 0);
    if (ftell(log) <= 0)
        fputs("time,seconds,celsius,hertz,joules,speed,allowed_watts,cost,vacated,simulated\n",
              log);
    return log;
}

void log_add(FILE *log, const struct log_row *row) {
    const double figures[] = {row->time,
                              row->seconds,
                              row->measured.celsius,
                              row->measured.hertz,
                              row->measured.joules,
                              row->speed,
                              row->allowance,
                              row->cost};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (isfinite(figures[i]))
            fprintf(log, "%.10g,", figures[i]);
        else
            fputc(',', log);
    fprintf(log, "%d,%d\n", row->vacated, row->simulated);
}
