/* The nodes of a quadtree over a square that wraps round. Nothing here calls Tern. */
#ifndef AMR_TREE_H
#define AMR_TREE_H

#include <stdint.h>

/* Level 0 is a grid of ROOTS x ROOTS nodes, ROOT_DEPTH splits below the whole square. */
enum { ROOT_DEPTH = 2, ROOTS = 1 << ROOT_DEPTH, CHILDREN = 4 };

/* A side is 2 * axis + end: low x, high x, low y, high y. */
enum { AXES = 2, SIDES = 4, LOW = 0, HIGH = 1 };

struct node {
    int32_t level;
    int32_t at[AXES]; /* among the nodes of this level */
};

/* The levels of the leaves that touch each half of each side of a leaf. They are within 1 of its
 * own, so a side has one neighbour, or two finer ones. */
struct border {
    int32_t level[SIDES][2];
};

/* A 1, then two bits for each child taken on the way down from the whole square. */
uint64_t node_path(struct node node);
struct node node_of_path(uint64_t path);

/* How far along the Z-shaped curve through the square a node starts, from 0 to below 1. */
double node_position(struct node node);

/* Its side's length; the square's is 1. */
double node_width(struct node node);

struct node node_parent(struct node node);
struct node node_child(struct node node, int child);
bool node_is_first_child(struct node node);
bool node_siblings(struct node a, struct node b);

/* Which half of its parent a node is along an axis; which half of its parent's side it touches. */
int node_half(struct node node, int axis);
int node_half_of_side(struct node node, int side);

/* Lists the leaves across a side of a leaf, and returns how many. */
int node_neighbours(struct node node, const struct border *border, int side,
                    struct node neighbours[2]);

/* Records the level that the part of a side facing `neighbour` will have. */
void border_set(struct border *border, struct node node, int side, struct node neighbour,
                int32_t level);

/* The border of a child of a leaf that splits, and a child's part of that of a merged leaf. */
struct border border_of_child(const struct border *parent, struct node child);
void border_merge(struct border *parent, const struct border *border, struct node child);

#endif
