#include "board.h"

#include "common/result.h"

static struct attacks with_queen(struct attacks attacks, uint32_t square) {
    return (struct attacks){attacks.straight | square, (attacks.left | square) >> 1,
                            (attacks.right | square) << 1};
}

static uint32_t safe_squares(struct attacks attacks, uint32_t squares) {
    return squares & ~(attacks.straight | attacks.left | attacks.right);
}

static uint32_t first_columns(int count) {
    return (1U << count) - 1;
}

static uint32_t choices(const struct board *board) {
    return safe_squares(board->attacks,
                        first_columns(board->rows == 0 ? (board->n + 1) / 2 : board->n));
}

int board_extend(const struct board *board, struct board next[MAX_QUEENS]) {
    int count = 0;
    for (uint32_t safe = choices(board); safe; safe &= safe - 1) {
        struct board *child = &next[count++];
        *child = *board;
        child->attacks = with_queen(board->attacks, safe & -safe);
        child->column[child->rows++] = (uint8_t)__builtin_ctz(safe);
    }
    return count;
}

static void count_solution(struct finds *finds, const uint8_t *column, uint8_t n) {
    finds->solutions++;
    finds->checksum += app_hash(0, column, n);
}

static void count_with_mirror(struct finds *finds, const struct board *board) {
    count_solution(finds, board->column, board->n);
    if (2 * board->column[0] + 1 == board->n)
        return; /* from the middle column, the search finds the mirror image too */
    uint8_t mirror[MAX_QUEENS];
    for (int row = 0; row < board->n; row++)
        mirror[row] = (uint8_t)(board->n - 1 - board->column[row]);
    count_solution(finds, mirror, board->n);
}

struct finds board_solve(struct board board) {
    struct finds finds = {};
    if (board.rows == board.n) {
        count_with_mirror(&finds, &board);
        return finds;
    }
    /* Only rows with squares left to try are stacked, so a dead end costs one step back. */
    struct choice {
        struct attacks attacks;
        uint32_t untried;
        int row;
    } stack[MAX_QUEENS + 1];
    struct choice *top = stack;
    struct choice now = {board.attacks, choices(&board), board.rows};
    const uint32_t squares = first_columns(board.n);
    while (now.untried || top > stack) {
        if (!now.untried)
            now = *--top;
        const uint32_t square = now.untried & -now.untried;
        board.column[now.row] = (uint8_t)__builtin_ctz(square);
        now.untried ^= square;
        *top = now;
        top += now.untried != 0;
        now.attacks = with_queen(now.attacks, square);
        now.untried = safe_squares(now.attacks, squares);
        if (++now.row == board.n)
            count_with_mirror(&finds, &board);
    }
    return finds;
}

uint64_t board_known_count(int n) {
    /* clang-format off */
    static const uint64_t counts[MAX_QUEENS + 1] = {
        1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512,
        95815104, 666090624, 4968057848, 39029188884, 314666222712, 2691008701644, 24233937684440,
        227514171973736, 2207893435808352, 22317699616364044, 234907967154122528};
    /* clang-format on */
    return counts[n];
}
