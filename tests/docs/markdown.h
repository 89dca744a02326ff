/* Finds the fenced blocks of a Markdown page. */
#ifndef TESTS_MARKDOWN_H
#define TESTS_MARKDOWN_H

struct block {
    const char *prose; /* between the block before and this one */
    const char *language;
    const char *text; /* whole lines */
};

/* Gives the next block and moves `*page` past it, or gives false. */
bool next_block(const char **page, struct block *block);

/* The text of the first block in this language. Fails the test if there is none. */
const char *first_block(const char *page, const char *language);

/* A copy of the text from `begin` up to `end`. */
const char *between(const char *begin, const char *end);

#endif
