/* The serial search for ways to place n queens, a row at a time. Nothing here calls Tern. */
#ifndef QUEENS_BOARD_H
#define QUEENS_BOARD_H

#include <stdint.h>

enum { MAX_QUEENS = 27 }; /* the largest board whose count is known */

/* The squares of the next row that the queens so far attack, a bit for each column. */
struct attacks {
    uint32_t straight, left, right;
};

/* A board of n x n squares with a queen in each of its first `rows` rows. */
struct board {
    struct attacks attacks;
    uint8_t n, rows;
    uint8_t column[MAX_QUEENS];
};

/* The checksum is the sum of the hashes of the solutions. */
struct finds {
    uint64_t solutions, checksum;
};

/* Lists the boards with one more queen, and returns how many. The first queen stays in the left
 * half: the other solutions are mirror images, which board_solve adds. */
int board_extend(const struct board *board, struct board next[MAX_QUEENS]);

/* Every way to complete the board. */
struct finds board_solve(struct board board);

/* The number of solutions, from OEIS A000170. */
uint64_t board_known_count(int n);

#endif
