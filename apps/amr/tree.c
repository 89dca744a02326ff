#include "tree.h"

static int32_t nodes_across(int32_t level) {
    return ROOTS << level;
}

uint64_t node_path(struct node node) {
    uint64_t path = 1;
    for (int bit = ROOT_DEPTH + node.level - 1; bit >= 0; bit--)
        path = path * CHILDREN + (uint64_t)((node.at[0] >> bit & 1) + 2 * (node.at[1] >> bit & 1));
    return path;
}

struct node node_of_path(uint64_t path) {
    struct node node = {.level = -ROOT_DEPTH};
    for (int shift = 61 - __builtin_clzll(path); shift >= 0; shift -= 2)
        node = node_child(node, (int)((path >> shift) % CHILDREN));
    return node;
}

double node_position(struct node node) {
    return (double)node_path(node) * node_width(node) * node_width(node) - 1;
}

double node_width(struct node node) {
    return 1.0 / nodes_across(node.level);
}

struct node node_parent(struct node node) {
    return (struct node){node.level - 1, {node.at[0] / 2, node.at[1] / 2}};
}

struct node node_child(struct node node, int child) {
    return (struct node){node.level + 1, {2 * node.at[0] + child % 2, 2 * node.at[1] + child / 2}};
}

bool node_is_first_child(struct node node) {
    return node_half(node, 0) == LOW && node_half(node, 1) == LOW;
}

bool node_siblings(struct node a, struct node b) {
    return node_path(a) / CHILDREN == node_path(b) / CHILDREN;
}

int node_half(struct node node, int axis) {
    return node.at[axis] % 2;
}

int node_half_of_side(struct node node, int side) {
    return node_half(node, 1 - side / 2);
}

int node_neighbours(struct node node, const struct border *border, int side,
                    struct node neighbours[2]) {
    const int axis = side / 2;
    const int end = side % 2;
    const int32_t across = nodes_across(node.level);
    const int32_t level = border->level[side][0];
    struct node next = node;
    next.at[axis] = (node.at[axis] + (end == HIGH ? 1 : across - 1)) % across;
    if (level <= node.level) {
        neighbours[0] = level < node.level ? node_parent(next) : next;
        return 1;
    }
    for (int half = 0; half < 2; half++)
        neighbours[half] = node_child(next, (1 - end) << axis | half << (1 - axis));
    return 2;
}

void border_set(struct border *border, struct node node, int side, struct node neighbour,
                int32_t level) {
    for (int half = 0; half < 2; half++)
        if (neighbour.level <= node.level || node_half_of_side(neighbour, side) == half)
            border->level[side][half] = level;
}

/* Whether this side of a child lies on its parent's. */
static bool faces_out(struct node child, int side) {
    return node_half(child, side / 2) == side % 2;
}

struct border border_of_child(const struct border *parent, struct node child) {
    struct border border;
    for (int side = 0; side < SIDES; side++) {
        const int32_t outside = parent->level[side][node_half_of_side(child, side)];
        border.level[side][0] = faces_out(child, side) ? outside : child.level;
        border.level[side][1] = border.level[side][0];
    }
    return border;
}

void border_merge(struct border *parent, const struct border *border, struct node child) {
    for (int side = 0; side < SIDES; side++)
        if (faces_out(child, side))
            parent->level[side][node_half_of_side(child, side)] = border->level[side][0];
}
