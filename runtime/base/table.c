#include "runtime/base/table.h"

#include "runtime/base/memory.h"

static void resize(struct table *table, size_t room) {
    struct table old = *table;
    table->room = room;
    table->rows = memory_zeroed(room, sizeof *table->rows);
    TABLE_EACH (row, &old) {
        *table_seek(table, row->key) = *row;
    }
    free(old.rows);
}

void table_reserve(struct table *table, size_t count) {
    size_t room = MAX_OF(table->room, 16);
    while (room < 2 * count)
        room *= 2;
    if (room != table->room)
        resize(table, room);
}

/* Later rows of the run move back into the hole, so no marker is left behind. */
void table_vacate(struct table *table, const struct table_row *row) {
    const size_t mask = table->room - 1;
    size_t hole = (size_t)(row - table->rows);
    for (size_t at = (hole + 1) & mask; table->rows[at].value.number; at = (at + 1) & mask) {
        const size_t displaced = (at - table_hash(table->rows[at].key)) & mask;
        if (displaced >= ((at - hole) & mask)) {
            table->rows[hole] = table->rows[at];
            hole = at;
        }
    }
    table->rows[hole].value.number = 0;
    table->count--;
}

void table_free(struct table *table) {
    free(table->rows);
    *table = (struct table){};
}

const struct table_row *table_next(const struct table *table, size_t *at) {
    while (*at < table->room) {
        const struct table_row *row = &table->rows[(*at)++];
        if (row->value.number)
            return row;
    }
    return nullptr;
}
