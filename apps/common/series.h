/* A time series: a line a step, of sums over a collection. One object writes it with tern_output,
 * so the file has the same bytes on any ranks and after any recovery. Without a file there is no
 * such object, and nothing is sent. */
#ifndef APP_SERIES_H
#define APP_SERIES_H

#include "app.h"

enum { SERIES_COLUMNS = 2 };

/* A row of an options table. */
#define SERIES_OPTION(path) \
    {"series", "FILE", "write a line a step to this file", nullptr, .text = (path)}

/* In the start callback. `path` may be nullptr. `columns` names them, with a comma between. */
void series_open(const char *path, const char *columns, int64_t steps);

bool series_is_open(void);

/* Each member of one collection calls it for each step, from 1 up, if the series is open. */
void series_add(int64_t step, const double terms[SERIES_COLUMNS]);

/* app_finish, once the last line has been written. */
void series_finish(bool verified, uint64_t checksum, double seconds);

#endif
