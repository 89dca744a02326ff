/* Tasks: short pieces of work with no index and no state, which idle ranks steal. */
#ifndef TERN_TASK_H
#define TERN_TASK_H

#include "declare.h"

/* Declares `static void name(const item *)` as a task. */
/* clang-format off */
#define TERN_TASK(name, item) \
    TERN_EXTERN_(name, TASK, item) \
    TERN_ADAPTOR_(name, (const item *), ((const item *)items_)) \
    TERN_AT_LOAD_(name) { TERN_ENLIST_(NULL, name, TERN_TASK_, item) } \
    TERN_NEEDS_SEMICOLON_
/* clang-format on */

/* Runs the task once, on some rank. A rank runs its newest task first and gives away its oldest.
 * From: start, handler, task. */
#define tern_spawn(name, ...) tern_spawn_(TERN_ENTRY_(name), TERN_PAYLOAD_(TASK, name, __VA_ARGS__))

TERN_API_ void tern_spawn_(const tern_entry_ *task, const void *item);

#endif
