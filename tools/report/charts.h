/* The page's pictures of a report. Each writes a heading and an SVG, or nothing without data. */
#ifndef TOOLS_REPORT_CHARTS_H
#define TOOLS_REPORT_CHARTS_H

#include <jansson.h>
#include <stdio.h>

/* These share one axis of time. */
void chart_utilisation(FILE *to, const json_t *report);
void chart_series(FILE *to, const json_t *report);

void chart_traffic(FILE *to, const json_t *report);

#endif
