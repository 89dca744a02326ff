/* The list of a rank's objects and their loads that controllers take in a pause. */
#include "runtime/control/collective.h"
#include "runtime/model/archive.h"
#include "runtime/model/location.h"
#include "runtime/model/migration.h"
#include "runtime/registry.h"
#include "runtime/scheduler.h"
#include "runtime/telemetry/capacity.h"
#include "runtime/telemetry/edges.h"
#include "runtime/telemetry/hooks.h"

#include <math.h>

/* An object that marks no step while the mean one marks this many has stopped. */
static constexpr int DORMANT_STEPS = 3;

/* How fast the objects of one type have been stepping, over the whole job. */
struct pace {
    double marks, steppers;
    uint64_t step;
};

static struct object **families;

static void merge_paces(void *into, const void *from, size_t size) {
    for (size_t i = 0; i < size / sizeof(struct pace); i++) {
        struct pace *a = (struct pace *)into + i;
        const struct pace *b = (const struct pace *)from + i;
        *a =
            (struct pace){a->marks + b->marks, a->steppers + b->steppers, MAX_OF(a->step, b->step)};
    }
}

static struct pace *agree_on_paces(void) {
    struct pace *paces = memory_zeroed(registry.type_count, sizeof *paces);
    TABLE_EACH (row, &directory.live) {
        const struct collection *collection = row->value.pointer;
        struct pace *pace = &paces[collection->type->id];
        for (size_t i = 0; i < collection->members.count; i++) {
            const struct object *object = object_in_turn(collection, i);
            pace->marks += object->samples;
            pace->steppers += object->samples > 0;
            pace->step = MAX_OF(pace->step, object->steps);
        }
    }
    collective_combine(paces, registry.type_count * sizeof *paces, merge_paces);
    return paces;
}

static double steps_of(const struct pace *pace) {
    return pace->steppers > 0 ? pace->marks / pace->steppers : 1;
}

/* Adds an object's load, a step of the job's fastest type, and starts measuring it afresh. */
static void weigh(struct load_item *item, struct object *object, double own_steps, double steps) {
    const double unmarked = (double)object->ticks * telemetry.work_of_a_tick;
    if (!(object->flags & OBJECT_STEPPING)) {
        item->load += (object->flags & OBJECT_OWN_LOAD ? object->load : unmarked) / steps;
        object->ticks = 0;
    } else if (!object->samples && own_steps >= DORMANT_STEPS &&
               !(object->flags & OBJECT_OWN_LOAD)) {
        item->load += unmarked / steps;
        telemetry_set_load(object, (float)(unmarked / own_steps));
    } else {
        /* Types in lockstep are caught a step apart, which mustn't count. */
        const double rate = own_steps + 1 >= steps ? 1 : own_steps / steps;
        item->load += rate * object->load;
        item->trend += rate * object->trend;
    }
    object->samples = 0;
    item->pinned |= (object->flags & OBJECT_PINNED) != 0;
    if (!(object->flags & OBJECT_UNBORN))
        item->bytes += archive_measure(object).size;
}

static void list_families(struct inventory *inventory, const struct collection *collection,
                          const struct pace *paces) {
    for (size_t i = 0; i < collection->members.count; i++) {
        struct object *first = object_in_turn(collection, i);
        if (!location_leads_family(first))
            continue;
        struct load_item *item = &inventory->items[inventory->item_count];
        families[inventory->item_count++] = first;
        *item = (struct load_item){.id = edges_id(collection->space, key_hash(first->key))};
        item->resident = id_layout(collection->id) == LAYOUT_RANKS;
        item->position = collection->slots ? first->key.word[0] : item->id;
        for (struct object *object = first; object; object = object->sibling)
            weigh(item, object, steps_of(&paces[object->collection->type->id]), inventory->steps);
    }
}

void inventory_take(struct inventory *inventory) {
    struct pace *paces = agree_on_paces();
    const size_t most = telemetry_objects();
    *inventory = (struct inventory){
        .items = memory_get(most * sizeof *inventory->items),
        .capacity = capacity_now(),
        .steps = 1,

    };
    families = memory_get(most * sizeof *families);

    for (size_t i = 0; i < registry.type_count; i++) {
        inventory->steps = fmax(inventory->steps, steps_of(&paces[i]));
        inventory->step = MAX_OF(inventory->step, paces[i].step);
    }
    TABLE_EACH (row, &directory.live) {
        list_families(inventory, row->value.pointer, paces);
    }
    free(paces);
    inventory->edges = edges_take(inventory->steps, &inventory->edge_count);
}

void inventory_free(struct inventory *inventory) {
    free(inventory->items);
    free(inventory->edges);
    free(families);
}

tern_ref inventory_address(size_t item) {
    return object_address(families[item]);
}

int inventory_home(size_t item) {
    return location_home(families[item]->collection->space, families[item]->key);
}

int inventory_axes(size_t item) {
    return id_axes(families[item]->collection->id);
}

void inventory_move(size_t item, int rank) {
    scheduler_await_room(rank);
    migration_send(families[item], rank);
}
