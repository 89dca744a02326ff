#include "tools/report/svg.h"

#include <math.h>
#include <string.h>

void put_escaped(FILE *to, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(to, "&#%d;", *text);
        else
            fputc(*text, to);
    }
}

void svg_open(FILE *to, double width, double height, const char *description) {
    fprintf(to, "<svg viewBox='0 0 %.0f %.0f' style='width:%.1f%%' role='img' aria-label='", width,
            height, 100 * width / SVG_WIDTH);
    put_escaped(to, description);
    fputs("'>\n", to);
}

void svg_label(FILE *to, double x, double y, const char *anchor, struct phrase text) {
    fprintf(to, "<text x='%.1f' y='%.1f' text-anchor='%s'>", x, y + 4, anchor);
    put_escaped(to, text.text);
    fputs("</text>\n", to);
}

void svg_box(FILE *to, double x, double y, double width, double height, const char *style,
             const char *tip) {
    fprintf(to, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' class='%s'", x, y, width,
            height, style);
    if (!tip) {
        fputs("/>", to);
        return;
    }
    fputs("><title>", to);
    put_escaped(to, tip);
    fputs("</title></rect>\n", to);
}

struct phrase shade_of(double share) {
    return phrase("s%.0f", round(fmin(fmax(share, 0), 1) * (SHADES - 1)));
}

void put_scale(FILE *to, const char *least, const char *most) {
    fprintf(to, "<span class='scale'>%s ", least);
    for (int i = 0; i < SHADES; i++)
        fprintf(to, "<i class='s%d'></i>", i);
    fprintf(to, " %s</span>", most);
}

double round_step(double span, double parts) {
    const double rough = span / parts;
    const double power = pow(10, floor(log10(rough)));
    return power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
}
