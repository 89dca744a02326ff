/* Tern: an adaptive parallel runtime. This is the one header that a program includes.
 *
 * Each call states where it may be made:
 *   start     the start callback, which runs once, on rank 0
 *   handler   an entry of an object; "the object" is the one whose entry is running
 *   task      a task
 *   hook      a serialise function, or a RESTORED or DESTROY hook
 * A call from elsewhere, or from another thread, ends the job with a message.
 * Names that end in an underscore serve the macros and are not for programs. */
#ifndef TERN_H
#define TERN_H

#include "tern/archive.h"
#include "tern/balance.h"
#include "tern/callback.h"
#include "tern/collection.h"
#include "tern/config.h"
#include "tern/job.h"
#include "tern/knob.h"
#include "tern/object.h"
#include "tern/output.h"
#include "tern/reduce.h"
#include "tern/region.h"
#include "tern/send.h"
#include "tern/task.h"

#endif
