#include "runtime/report/traffic.h"

#include "runtime/base/hints.h"
#include "runtime/link/channel.h"

void traffic_open(struct traffic *traffic, const json_t *json) {
    const json_t *rows = json_object_get(json, "bytes");
    *traffic = (struct traffic){.rows = MIN_OF(json_array_size(rows), TRAFFIC_MOST_ROWS),
                                .ranks_a_row = (size_t)MAX_OF(field_whole(json, "ranks_a_row"), 1)};
    for (size_t from = 0; from < traffic->rows; from++)
        for (size_t to = 0; to < traffic->rows; to++)
            traffic->bytes[from][to] =
                (uint64_t)json_integer_value(json_array_get(json_array_get(rows, from), to));
}

json_t *traffic_json(const struct traffic *traffic) {
    json_t *rows = json_array();
    for (size_t from = 0; from < traffic->rows; from++) {
        json_t *row = json_array();
        for (size_t to = 0; to < traffic->rows; to++)
            json_array_append_new(row, json_integer((json_int_t)traffic->bytes[from][to]));
        json_array_append_new(rows, row);
    }
    return json_pack("{sI so}", "ranks_a_row", (json_int_t)traffic->ranks_a_row, "bytes", rows);
}

/* A cell moves to one that has been emptied already. */
static void fold(struct traffic *traffic) {
    for (size_t from = 0; from < traffic->rows; from++)
        for (size_t to = 0; to < traffic->rows; to++) {
            const uint64_t bytes = traffic->bytes[from][to];
            traffic->bytes[from][to] = 0;
            traffic->bytes[from / 2][to / 2] += bytes;
        }
    traffic->rows = (traffic->rows + 1) / 2;
    traffic->ranks_a_row *= 2;
}

void traffic_add(struct traffic *traffic, size_t from, size_t to, uint64_t bytes) {
    const size_t highest = MAX_OF(from, to);
    while (highest / traffic->ranks_a_row >= TRAFFIC_MOST_ROWS)
        fold(traffic);
    traffic->rows = MAX_OF(traffic->rows, highest / traffic->ranks_a_row + 1);
    traffic->bytes[from / traffic->ranks_a_row][to / traffic->ranks_a_row] += bytes;
}
