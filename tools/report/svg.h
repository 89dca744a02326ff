/* What the page's pictures share. Each is SVG_WIDTH units wide, and scales with the page. */
#ifndef TOOLS_REPORT_SVG_H
#define TOOLS_REPORT_SVG_H

#include "tools/report/phrase.h"

static constexpr int SVG_WIDTH = 1000;
static constexpr int PLOT_LEFT = 84;
static constexpr int PLOT_WIDTH = 896;
static constexpr int AXIS_HEIGHT = 24;
static constexpr int SHADES = 11;

/* Writes text so that HTML takes it as text, in an element or a quoted attribute. */
void put_escaped(FILE *to, const char *text);

void svg_open(FILE *to, double width, double height, const char *description);

/* `anchor` is "start", "middle" or "end". */
void svg_label(FILE *to, double x, double y, const char *anchor, struct phrase text);

/* With a tip that shows under the pointer, unless that is nullptr. */
void svg_box(FILE *to, double x, double y, double width, double height, const char *style,
             const char *tip);

/* The class that colours a share from 0 to 1. */
struct phrase shade_of(double share);

/* A strip of all shades, in HTML. */
void put_scale(FILE *to, const char *least, const char *most);

/* A round step that divides the span into about so many parts. */
double round_step(double span, double parts);

#endif
