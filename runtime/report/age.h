/* The job's age by the wall clock. Unlike tern_time, it never goes back, and all ranks agree on it.
 */
#ifndef RUNTIME_REPORT_AGE_H
#define RUNTIME_REPORT_AGE_H

/* Seconds since 1970. */
double age_date(void);

/* Collective. The root says how old the job is now. */
void age_agree(double seconds);

double age_now(void);

#endif
