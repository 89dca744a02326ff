/* The regions that the program marks. */
#ifndef RUNTIME_REPORT_REGION_H
#define RUNTIME_REPORT_REGION_H

#include "runtime/report/sample.h"

/* Hands over what each region has counted since the last call. */
void regions_take(void (*add)(const struct row *row));

void regions_close(void);

#endif
