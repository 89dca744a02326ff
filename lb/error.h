/* Why a call failed, in words for the user. */
#ifndef LB_ERROR_H
#define LB_ERROR_H

typedef struct lb_error {
    char text[1024];
} lb_error;

__attribute__((format(printf, 2, 3))) void lb_explain(lb_error *error, const char *format, ...);

static inline bool lb_false(void) {
    return false;
}

/* Sets the text and gives false, in a way that a static analyser can see. */
#define lb_fail(error, ...) (lb_explain((error), __VA_ARGS__), lb_false())

#endif
