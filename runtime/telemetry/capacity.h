/* How much work this rank gets done in a second: its core's speed, times its share of that core,
 * times what the power controller has ordered. */
#ifndef RUNTIME_TELEMETRY_CAPACITY_H
#define RUNTIME_TELEMETRY_CAPACITY_H

#include <stdint.h>

/* Collective. The job's fastest core has speed 1. */
void capacity_open(void);
void capacity_close(void);

/* The ticks since the last call in which this thread could have run, but another did. */
uint64_t capacity_newly_waited(void);

/* The thread gave way of its own accord for this long, which the next answer leaves out. */
void capacity_excuse(uint64_t ticks);

/* The thread slept on orders, so that time says nothing about its share of the core. */
void capacity_count_rest(uint64_t ticks);

/* Takes a sample, which costs about two microseconds. */
void capacity_sample(void);

/* 0 on a rank that is being vacated. */
double capacity_now(void);

/* Counts the changes that were ordered, not measured. The balancer answers each at once. */
extern uint64_t capacity_commands;

#endif
