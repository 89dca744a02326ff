#include "markdown.h"

#include "support.h"

#include <string.h>

const char *between(const char *begin, const char *end) {
    return text_of("%.*s", (int)(end - begin), begin);
}

bool next_block(const char **page, struct block *block) {
    static const char fence[] = "\n```";
    const char *opening = strstr(*page, fence);
    if (!opening)
        return false;
    const char *language = opening + strlen(fence);
    const char *line_end = strchrnul(language, '\n');
    const char *closing = strstr(line_end, fence);
    if (!closing) {
        fail_msg("this block is never closed:%.200s", opening);
        return false;
    }
    *block = (struct block){between(*page, opening), between(language, line_end),
                            between(line_end + 1, closing + 1)};
    *page = closing + strlen(fence);
    return true;
}

const char *first_block(const char *page, const char *language) {
    for (struct block block; next_block(&page, &block);)
        if (strcmp(block.language, language) == 0)
            return block.text;
    fail_msg("the page has no %s block", language);
    return "";
}
