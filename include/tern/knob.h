/* Knobs: whole numbers that change how fast the program runs, which Tern searches between steps.
 *
 *     TERN_KNOB(tiles, 1, 64, 4, TERN_LESS_GRAIN);
 *     ...
 *     sweep(block, tern_knob(tiles));
 */
#ifndef TERN_KNOB_H
#define TERN_KNOB_H

#include "base.h"

/* What a higher value gives. Grain is the work of one handler, and overlap is that of computing
 * with communication. They tell the search which way to look first. */
enum {
    TERN_MORE_GRAIN = 1,
    TERN_LESS_GRAIN = 2,
    TERN_MORE_MEMORY = 4,
    TERN_LESS_MEMORY = 8,
    TERN_MORE_OVERLAP = 16,
    TERN_LESS_OVERLAP = 32
};

typedef struct tern_knob_ {
    const char *name;
    int64_t least, most, start;
    unsigned effects;
    struct tern_knob_ *next;
    uint16_t id;
} tern_knob_;

/* TERN_KNOB(name, least, most, start) defines a knob. A fifth argument may give its effects, joined
 * by |. Both ends belong to the range, and fit in 32 bits. Other files use TERN_DECLARE_KNOB. */
#define TERN_KNOB(name, least, most, ...) TERN_KNOB_(name, least, most, __VA_ARGS__, 0, 0)
#define TERN_DECLARE_KNOB(name) extern tern_knob_ tern_knob_##name

/* The knob's value for the object's present step, which is the number of steps that it has marked.
 * All objects get the same value for the same step, whenever and wherever they ask.
 * From: handler. */
#define tern_knob(name) tern_read_knob_(&tern_knob_##name)

/* clang-format off */
#define TERN_KNOB_(name, least, most, start, effects, ...) \
    tern_knob_ tern_knob_##name = {#name, (least), (most), (start), (effects), NULL, 0}; \
    TERN_AT_LOAD_(knob_##name) { tern_register_knob_(&tern_knob_##name); } \
    TERN_NEEDS_SEMICOLON_
/* clang-format on */

TERN_API_ void tern_register_knob_(tern_knob_ *knob);
TERN_API_ int64_t tern_read_knob_(const tern_knob_ *knob);

#endif
