#ifndef APP_FAIL_H
#define APP_FAIL_H

/* Ends the job with one message. In a Tern app it is tern_fail; a plain MPI program that shares
 * this folder's code defines its own. */
[[noreturn]] __attribute__((format(printf, 1, 2))) void app_fail(const char *format, ...);

#endif
