/* The bytes that ranks have sent each other. Where there are many, neighbours share a row. */
#ifndef RUNTIME_REPORT_TRAFFIC_H
#define RUNTIME_REPORT_TRAFFIC_H

#include <jansson.h>
#include <stdint.h>

enum { TRAFFIC_MOST_ROWS = 64 };

struct traffic {
    uint64_t bytes[TRAFFIC_MOST_ROWS][TRAFFIC_MOST_ROWS];
    size_t rows, ranks_a_row;
};

/* From what traffic_json gave, or from nullptr. */
void traffic_open(struct traffic *traffic, const json_t *json);
json_t *traffic_json(const struct traffic *traffic);

void traffic_add(struct traffic *traffic, size_t from, size_t to, uint64_t bytes);

#endif
