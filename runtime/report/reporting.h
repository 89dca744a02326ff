/* The report as the ranks make it together: each sends samples, and the root keeps the history and
 * writes it out now and then. */
#ifndef RUNTIME_REPORT_REPORTING_H
#define RUNTIME_REPORT_REPORTING_H

#include "runtime/controller.h"
#include "runtime/report/history.h"

/* Collective. Takes the history over, which only the root has. */
void reporting_start(const struct controller *controller, const char *path,
                     struct history *history);
void reporting_collect(void);
void reporting_stop(void);

/* These return 0 or an errno, and on any rank but the root, 0. */
int reporting_tick(void);
int reporting_write(void);

/* On the root. */
void reporting_receive(const struct sample *sample);
void reporting_write_soon(void);

#endif
