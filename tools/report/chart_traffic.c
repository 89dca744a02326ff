#include "runtime/link/channel.h"
#include "tools/report/charts.h"
#include "tools/report/svg.h"

#include <math.h>

static constexpr int MOST_ROWS = 64;
static constexpr int LARGEST_SIDE = 448;
static constexpr int LARGEST_CELL = 76;
static constexpr int TOP = 36;
static constexpr int DECADES = 4;

static double bytes_at(const json_t *rows, size_t from, size_t to) {
    return json_number_value(json_array_get(json_array_get(rows, from), to));
}

/* Traffic spans orders of magnitude, so the shades do too. */
static void draw_cell(FILE *to, double x, double y, double side, double bytes, double most,
                      const char *tip) {
    const double share = fmax(1 + log10(bytes / most) / DECADES, 1.0 / SHADES);
    const double gap = side > 20;
    svg_box(to, x, y, side - gap, side - gap, shade_of(share).text, tip);
    if (side < LARGEST_CELL)
        return;
    fprintf(to, "<g class='%s'>", share > 0.55 ? "on-dark" : "on-light");
    svg_label(to, x + side / 2, y + side / 2, "middle", as_bytes(bytes));
    fputs("</g>", to);
}

void chart_traffic(FILE *to, const json_t *report) {
    const json_t *traffic = json_object_get(report, "traffic");
    const json_t *rows = json_object_get(traffic, "bytes");
    const size_t count = json_array_size(rows) < MOST_ROWS ? json_array_size(rows) : MOST_ROWS;
    const double group = fmax(field_real(traffic, "ranks_a_row"), 1);
    double most = 0;
    for (size_t cell = 0; cell < count * count; cell++)
        most = fmax(most, bytes_at(rows, cell / count, cell % count));
    if (count < 2 || most <= 0)
        return;
    const double side = fmin(LARGEST_CELL, floor((double)LARGEST_SIDE / (double)count));
    const double whole = side * (double)count;
    fputs("<h2>Traffic between ranks <small>", to);
    put_scale(to, as_bytes(ceil(most / pow(10, DECADES))).text, as_bytes(most).text);
    if (group > 1)
        fprintf(to, "<span>a row or column is %.0f ranks</span>", group);
    fputs("</small></h2>\n", to);
    svg_open(to, PLOT_LEFT + whole + 20, TOP + whole + 4, "Bytes sent from rank to rank");
    svg_label(to, PLOT_LEFT + whole / 2, 6, "middle", phrase("to rank"));
    svg_box(to, PLOT_LEFT, TOP, whole - (side > 20), whole - (side > 20), "s0", nullptr);
    const size_t label_step = (size_t)fmax(round_step(32 / side, 1), 1);
    for (size_t i = 0; i < count; i += label_step) {
        const double middle = ((double)i + 0.5) * side;
        svg_label(to, PLOT_LEFT + middle, TOP - 10, "middle", phrase("%.0f", (double)i * group));
        svg_label(to, PLOT_LEFT - 8, TOP + middle, "end", phrase("from %.0f", (double)i * group));
    }
    for (size_t from = 0; from < count; from++)
        for (size_t target = 0; target < count; target++) {
            const double bytes = bytes_at(rows, from, target);
            if (bytes > 0)
                draw_cell(to, PLOT_LEFT + (double)target * side, TOP + (double)from * side, side,
                          bytes, most,
                          phrase("%s from %s to %s", as_bytes(bytes).text,
                                 ranks_from((double)from * group, group).text,
                                 ranks_from((double)target * group, group).text)
                              .text);
        }
    fputs("</svg>\n", to);
}
