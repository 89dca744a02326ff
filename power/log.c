#include "power/log.h"

#include "power/folder.h"

#include <errno.h>
#include <locale.h>
#include <math.h>

struct log {
    FILE *file;
    locale_t numbers; /* the program's own locale might write a decimal comma */
    int failure;      /* the first errno; fclose doesn't tell of rows that were lost before */
};

static void note_failure(struct log *log) {
    if (!log->failure && ferror(log->file))
        log->failure = errno;
}

struct log *log_open(const char *folder, int process, bool appending) {
    char *path = formatted("%s/chip-%d.csv", folder, process);
    FILE *file = folder_make(folder) ? fopen(path, appending ? "ae" : "we") : nullptr;
    free(path);
    if (!file)
        return nullptr;
    struct log *log = must(malloc(sizeof *log));
    *log = (struct log){.file = file, .numbers = must(newlocale(LC_ALL_MASK, "C", (locale_t)0))};
    /* A killed rank then leaves whole rows. */
    setvbuf(file, nullptr, _IOLBF, 0);
    if (ftell(file) <= 0)
        fputs("time,seconds,celsius,hertz,joules,speed,allowed_watts,cost,vacated,simulated\n",
              file);
    note_failure(log);
    return log;
}

void log_add(struct log *log, const struct log_row *row) {
    const double figures[] = {row->time,
                              row->seconds,
                              row->measured.celsius,
                              row->measured.hertz,
                              row->measured.joules,
                              row->speed,
                              row->allowance,
                              row->cost};
    const locale_t programs = uselocale(log->numbers);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (isfinite(figures[i]))
            fprintf(log->file, "%.10g,", figures[i]);
        else
            fputc(',', log->file);
    fprintf(log->file, "%d,%d\n", row->vacated, row->simulated);
    note_failure(log);
    uselocale(programs);
}

int log_close(struct log *log) {
    const int closing = fclose(log->file) ? errno : 0;
    const int failure = log->failure ? log->failure : closing;
    freelocale(log->numbers);
    free(log);
    return failure;
}
