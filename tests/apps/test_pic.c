/* pic against a serial reading of its specification, which shares no code with it. */
#include "checks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

enum profile { GEOMETRIC, SINUSOIDAL, LINEAR, PATCH };

struct input {
    int steps; /* odd, so that every particle ends with no speed along x */
    int side, particles, k, m;
    enum profile profile;
    const char *tiles;
    double p[4];
};

/* Negative for a cell that gets no draw. */
static double mean_in_cell(const struct input *in, int x, int y) {
    const double n = in->particles;
    const double side = in->side;
    const double *p = in->p;
    switch (in->profile) {
    case GEOMETRIC:
        if (p[0] == 1)
            return n / side / side;
        return n * (1 - p[0]) / (1 - pow(p[0], side)) / side * pow(p[0], x);
    case SINUSOIDAL:
        return 2 * pow(cos(M_PI * x / side), 2) * n / side / side;
    case LINEAR:
        return n * (p[1] - p[0] * x / side) / (p[1] * side - p[0] * (side - 1) / 2) / side;
    default:
        if (x < p[0] || x > p[1] || y < p[2] || y > p[3])
            return -1;
        return n / (p[1] - p[0] + 1) / (p[3] - p[2] + 1);
    }
}

static uint64_t draw_count(double mean, uint64_t *generator) {
    uint64_t s[2];
    for (int i = 0; i < 2; i++)
        s[i] = *generator = *generator * 6364136223846793005U + 1442695040888963407U;
    if (mean < 0)
        return 0;
    if (mean < 1)
        return s[1] % 4294967295U <= (uint64_t)(mean * 4294967295.0);
    const double z =
        sqrt(-2 * log(ldexp((double)s[0], -64))) * cos(2 * M_PI * ldexp((double)s[1], -64));
    return (uint64_t)(mean + 0.15 * mean * z + 0.5);
}

static double final_position(const struct input *in, int start, int move) {
    const int cell = (start + (in->steps + 1) * move) % in->side;
    return (cell < 0 ? cell + in->side : cell) + 0.5;
}

struct answer {
    const char *particles, *checksum;
};

/* Draws every cell in turn, and puts its particles straight where they must end. */
static struct answer solve(const struct input *in) {
    uint64_t generator = 27182818285U;
    uint64_t particles = 0;
    uint64_t checksum = 0;
    for (int x = 0; x < in->side; x++)
        for (int y = 0; y < in->side; y++) {
            const uint64_t count = draw_count(mean_in_cell(in, x, y), &generator);
            particles += count;
            for (uint64_t i = 0; i < count; i++) {
                const struct {
                    double x, y, vx, vy;
                    uint64_t id;
                } end = {final_position(in, x, 2 * in->k + 1), final_position(in, y, in->m), 0,
                         in->m, i << 32U | (uint64_t)y << 16U | (uint64_t)x};
                checksum += XXH64(&end, sizeof end, XXH64(&end.id, sizeof end.id, 0));
            }
        }
    return (struct answer){text_of("%" PRIu64, particles), text_of("%016" PRIx64, checksum)};
}

static const char *distribution_of(const struct input *in) {
    const double *p = in->p;
    const char *const forms[] = {
        [GEOMETRIC] = text_of("geometric:%g", p[0]),
        [SINUSOIDAL] = "sinusoidal",
        [LINEAR] = text_of("linear:%g,%g", p[0], p[1]),
        [PATCH] = text_of("patch:%g,%g,%g,%g", p[0], p[1], p[2], p[3]),
    };
    return forms[in->profile];
}

#define PIC(in)                                                                                   \
    ((struct app_case){"pic",                                                                     \
                       LIST(text_of("--steps=%d", (in)->steps), text_of("--grid=%d", (in)->side), \
                            text_of("--particles=%d", (in)->particles),                           \
                            text_of("--k=%d", (in)->k), text_of("--m=%d", (in)->m), "--dist",     \
                            distribution_of(in), "--tiles", (in)->tiles)})

/* Each has cells on both sides of a mean of 1, or tiles of several batches, or empty ones. */
static const struct input profiles[] = {
    {21, 60, 9000, 1, 2, GEOMETRIC, "7x3", {0.9}},
    {15, 50, 4000, 0, 1, SINUSOIDAL, "4x4", {0}},
    {15, 44, 2500, 2, -3, LINEAR, "8x2", {1, 3}},
    {25, 64, 5000, 1, 0, PATCH, "9x5", {0, 12, 20, 40}},
};

static void every_distribution_on_any_ranks(void **) {
    for (int i = 0; i < 4; i++)
        assert_same_on_any_ranks(PIC(&profiles[i]), solve(&profiles[i]).checksum, i);
}

static void under_chaos(void **) {
    assert_same_under_chaos(PIC(&profiles[0]), solve(&profiles[0]).checksum);
}

static void across_hosts(void **) {
    assert_same_across_hosts(PIC(&profiles[0]), solve(&profiles[0]).checksum);
}

static void assert_matches(const struct outcome *outcome, struct answer answer) {
    assert_string_equal(checksum_of(outcome), answer.checksum);
    assert_string_equal(printed_value(outcome, "particles: "), answer.particles);
}

static void corners_with_more_ranks_than_some_have_tiles(void **) {
    static const struct input corners[] = {
        {9, 20, 900, 1, 2, GEOMETRIC, "1x1", {1}},
        {9, 20, 900, 1, -2, GEOMETRIC, "2x1", {1.2}},
        {9, 20, 900, 4, -10, LINEAR, "2x2", {-1, 0}},   /* a move of a whole tile */
        {9, 6, 500, 0, 1, GEOMETRIC, "6x6", {0}},       /* a cell a tile */
        {1, 2, 700, 0, -2, PATCH, "1x1", {0, 1, 0, 1}}, /* a move of the whole grid */
        {3, 8, 1, 0, 0, SINUSOIDAL, "1x2", {0}},
    };
    for (size_t i = 0; i < sizeof corners / sizeof *corners; i++)
        assert_matches(RUN(.program = "pic", .args = PIC(&corners[i]).args, .ranks = 3,
                           .env = LIST(i % 2 ? "TERN_CHAOS=5" : "TERN_LB=auto")),
                       solve(&corners[i]));
}

static void defaults_are_the_million_particle_problem(void **) {
    assert_matches(run_alone((struct app_case){"pic", LIST("--steps", "1")}),
                   solve(&(struct input){1, 1000, 1000000, 1, 2, GEOMETRIC, nullptr, {0.99}}));
}

static void loose_typing_and_default_tiles_on_a_small_grid(void **) {
    const struct app_case app = {"pic", LIST("--steps", " 15 ", "--grid=44", "--particles=2500",
                                             "--k=2", "--m", "-3", "--dist", " Linear: 1.0 , 3\r")};
    assert_matches(run_alone(app), solve(&profiles[2]));
}

/* After an even number of timed steps, the computed force itself is in the checksum. */
static void tiling_does_not_change_the_bits(void **) {
    const struct input whole = {10, 16, 600, 7, 3, SINUSOIDAL, "1x1", {0}};
    struct input cut = whole;
    cut.tiles = "1X5";
    assert_same_on(PIC(&cut), checksum_of(run_alone(PIC(&whole))), 2, nullptr);
}

static void verification_notices_one_wrong_particle(void **) {
    for (const char *const *fault = LIST("lose", "duplicate", "lose and duplicate", "nudge");
         *fault; fault++)
        assert_not_verified(RUN(.program = "pic-faulty", .args = PIC(&profiles[0]).args,
                                .env = LIST(text_of("FAULT=%s", *fault))));
}

static void impossible_arguments_are_refused(void **) {
    const struct {
        const char *const *args, *const *words;
    } cases[] = {
        {LIST("--grid", "999"), LIST("--grid", "even", "999")},
        {LIST("--grid", "1000000"), LIST("--grid", "65536")},
        {LIST("--k", "-1"), LIST("--k", "'-1'")},
        {LIST("--grid", "10", "--k", "5"), LIST("2k + 1 = 11", "--grid 10")},
        {LIST("--tiles", "334x1"), LIST("too small", "333 along x")},
        {LIST("--m", "-300", "--tiles", "4x4"), LIST("too small", "3 along y")},
        {LIST("--particles", "1000000000000"), LIST("memory", "--particles")},
        {LIST("--dist", "gaussian"), LIST("sinusoidal", "'gaussian'")},
        {LIST("--dist", "geometric"), LIST("geometric:RHO")},
        {LIST("--dist", "geometric:nan"), LIST("--dist", "nan")},
        {LIST("--dist", "linear:3,1"), LIST("B >= A")},
        {LIST("--dist", "patch:0,1000,0,10"), LIST("R < grid")},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_app_refuses((struct app_case){"pic", cases[i].args}, i == 0 ? 3 : 0, cases[i].words);
}

static void help_lists_the_arguments(void **) {
    assert_app_helps("pic", LIST("--steps T", "--grid L", "--particles N", "--k K", "--m M",
                                 "--tiles XxY", "--dist geometric:RHO"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_distribution_on_any_ranks),
        cmocka_unit_test(under_chaos),
        cmocka_unit_test(across_hosts),
        cmocka_unit_test(corners_with_more_ranks_than_some_have_tiles),
        cmocka_unit_test(defaults_are_the_million_particle_problem),
        cmocka_unit_test(loose_typing_and_default_tiles_on_a_small_grid),
        cmocka_unit_test(tiling_does_not_change_the_bits),
        cmocka_unit_test(verification_notices_one_wrong_particle),
        cmocka_unit_test(impossible_arguments_are_refused),
        cmocka_unit_test(help_lists_the_arguments),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
