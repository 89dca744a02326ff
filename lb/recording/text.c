/* From a file's bytes to JSON. Compressed files are mostly named like plain ones, and brotli has no
 * signature, so whatever does not begin like a JSON object is decompressed. */
#include "lb/recording/file.h"

#include <brotli/decode.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Jansson counts its position in an int. */
enum { LONGEST_TEXT = 2000000000 };

typedef struct text {
    char *bytes;
    size_t size;
} text;

static const char TOO_LONG[] = "holds more than 2 GB of JSON, which is the limit";

/* These return the cause of a failure, or nullptr. */
static const char *read_stream(FILE *stream, text *out) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "is not a regular file";
    if (status.st_size > LONGEST_TEXT)
        return TOO_LONG;
    if (status.st_size == 0)
        return "is empty";
    out->bytes = malloc((size_t)status.st_size);
    if (!out->bytes)
        return strerror(ENOMEM);
    out->size = fread(out->bytes, 1, (size_t)status.st_size, stream);
    return ferror(stream) ? strerror(errno) : nullptr;
}

static const char *read_file(const char *path, text *out) {
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return strerror(errno);
    const char *failure = read_stream(stream, out);
    fclose(stream);
    return failure;
}

static const char *run_decoder(BrotliDecoderState *decoder, text in, text *out) {
    const uint8_t *next_in = (const uint8_t *)in.bytes;
    BrotliDecoderResult result = BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;
    for (size_t room = 1U << 16U; result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT; room *= 2) {
        char *larger = realloc(out->bytes, room);
        if (!larger)
            return strerror(ENOMEM);
        out->bytes = larger;
        uint8_t *next_out = (uint8_t *)out->bytes + out->size;
        size_t left = room - out->size;
        result =
            BrotliDecoderDecompressStream(decoder, &in.size, &next_in, &left, &next_out, nullptr);
        out->size = room - left;
        if (out->size > LONGEST_TEXT)
            return TOO_LONG;
    }
    if (result == BROTLI_DECODER_RESULT_SUCCESS && in.size == 0)
        return nullptr;
    return "is neither a JSON object in UTF-8 nor a whole brotli stream";
}

static const char *decompress(text *contents) {
    BrotliDecoderState *decoder = BrotliDecoderCreateInstance(nullptr, nullptr, nullptr);
    if (!decoder)
        return strerror(ENOMEM);
    text plain = {};
    const char *failure = run_decoder(decoder, *contents, &plain);
    BrotliDecoderDestroyInstance(decoder);
    free(contents->bytes);
    *contents = plain;
    return failure;
}

static size_t byte_order_mark(text t) {
    return t.size >= 3 && memcmp(t.bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

static bool begins_like_an_object(text t) {
    size_t at = byte_order_mark(t);
    while (at < t.size && t.bytes[at] && strchr(" \t\r\n", t.bytes[at]))
        at++;
    return at < t.size && t.bytes[at] == '{';
}

json_t *lb_load_json(const char *path, lb_error *error) {
    text contents = {};
    const char *failure = read_file(path, &contents);
    if (!failure && !begins_like_an_object(contents))
        failure = decompress(&contents);
    json_t *root = nullptr;
    if (failure) {
        lb_fail(error, "%s: %s", path, failure);
    } else {
        const size_t skip = byte_order_mark(contents);
        json_error_t cause;
        root =
            json_loadb(contents.bytes + skip, contents.size - skip, JSON_REJECT_DUPLICATES, &cause);
        if (!root && !cause.text[0])
            lb_fail(error, "%s: %s", path, strerror(ENOMEM));
        else if (!root)
            lb_fail(error, "%s:%d:%d: %s", path, cause.line, cause.column, cause.text);
    }
    free(contents.bytes);
    return root;
}
