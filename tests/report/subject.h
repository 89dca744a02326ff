/* What report-subject does, for the tests that count it. */
#ifndef TESTS_REPORT_SUBJECT_H
#define TESTS_REPORT_SUBJECT_H

static constexpr int CELLS = 8;
static constexpr int HALO_BYTES = 4096;
static constexpr int HOPS = 12;
static constexpr int TASKS = 15;
static constexpr int SMALL_SENDS = 20000;
static constexpr int WORK_MICROSECONDS = 40; /* at least, in each relax and each hop */

#define ODD_NAME "<img src=x onerror='alert(1)'> & \"so\" \\ \033[2J"

#endif
