/* What report-subject does, for the tests that count it. */
#ifndef TESTS_REPORT_SUBJECT_H
#define TESTS_REPORT_SUBJECT_H

enum {
    CELLS = 8,
    HALO_BYTES = 4096,
    HOPS = 12,
    TASKS = 15,
    SMALL_SENDS = 20000,
    WORK_MICROSECONDS = 40 /* at least, in each relax and each hop */
};

#define ODD_NAME "<img src=x onerror='alert(1)'> & \"so\" \\ \033[2J"

#endif
