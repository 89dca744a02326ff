/* Telling people and subscribers what a search does. */
#ifndef RUNTIME_TUNING_NEWS_H
#define RUNTIME_TUNING_NEWS_H

#include "runtime/tuning/tuner.h"

/* On the root, in the pause that led to it. `step` is the first with the knob's present value. */
void news_tell(const struct news *news, const char *name, uint64_t step, double pause_seconds,
               const struct tuning_options *options);

#endif
