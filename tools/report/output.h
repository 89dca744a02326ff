/* The two ways to show what is known of a job. */
#ifndef TOOLS_REPORT_OUTPUT_H
#define TOOLS_REPORT_OUTPUT_H

#include "tools/report/input.h"
#include "tools/report/phrase.h"

void brief_write(FILE *to, const struct evidence *evidence);

/* One HTML file that loads nothing and runs no script. */
void page_write(FILE *to, const struct evidence *evidence);

/* Such as "pic, job wave, ended with status 0". */
struct phrase job_title(const json_t *report);

#endif
