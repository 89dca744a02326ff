/* The codes of format 1. They never change: a change of meaning needs a new format. */
#ifndef RUNTIME_IMAGE_FORMAT_H
#define RUNTIME_IMAGE_FORMAT_H

#include "runtime/model/object.h"
#include "runtime/model/sequencer.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "checkpoints are little-endian");

enum record_kind {
    /* For every rank. */
    RECORD_JOB = 1,
    RECORD_TYPE = 2,
    RECORD_ENTRY = 3,
    RECORD_OP = 4,
    RECORD_CONFIG = 5,
    RECORD_DESTROYED = 6,
    RECORD_COLLECTION = 7,
    RECORD_BROADCAST = 8,
    /* For the root. */
    RECORD_LEDGER = 16,
    RECORD_LINE = 17,
    RECORD_REQUEST = 18,
    RECORD_WHEN_QUIET = 19,
    RECORD_OUTPUT = 20,
    RECORD_CONTROLLERS = 21,
    /* For any one rank. */
    RECORD_FAMILY = 32,
    RECORD_MESSAGE = 33,
    RECORD_TAGGED = 34,
    RECORD_INSERTION = 35,
    RECORD_OUTSIDER = 36,
    RECORD_TIMER = 37,
    RECORD_TASK = 38,
    RECORD_TALLY = 39
};

enum {
    SAVED_FLAGS =
        OBJECT_UNBORN | OBJECT_PINNED | OBJECT_OWN_LOAD | OBJECT_UNMEASURED | OBJECT_STEPPING
};

/* These are written as they are. */
static_assert(OBJECT_UNBORN == 1 && OBJECT_PINNED == 2 && OBJECT_OWN_LOAD == 4 &&
                  OBJECT_UNMEASURED == 16 && OBJECT_STEPPING == 32,
              "an object's flags");
static_assert(ORDER_CREATE == 0 && ORDER_BROADCAST == 1 && ORDER_RESULT == 2 &&
                  ORDER_ROLL_CALL == 3 && ORDER_COMMIT == 4 && ORDER_DESTROY == 6,
              "the kinds of order");
static_assert(TERN_SIGNAL_ == 0 && TERN_MESSAGE_ == 1 && TERN_ARRAY_ == 2 && TERN_GATHER_ == 3 &&
                  TERN_GATHER_ARRAYS_ == 4 && TERN_TASK_ == 5,
              "the kinds of entry");
static_assert(TERN_OPAQUE_ == 0 && TERN_SIGNED_ == 1 && TERN_UNSIGNED_ == 2 && TERN_REAL_ == 3,
              "the kinds of number");

#endif
