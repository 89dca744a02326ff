/* The client's end of a job's socket; see docs/protocol.md. Requests are taken over. */
#ifndef TOOLS_CONTROL_REQUEST_H
#define TOOLS_CONTROL_REQUEST_H

#include "runtime/link/channel.h"
#include "runtime/link/text.h"

/* Returns the answer, or nullptr if there is none in time or it is a refusal. */
json_t *request_ask(const char *job, json_t *request, double seconds, struct problem *problem);

/* The same in two steps, for a caller with its own loop, or for a stream. Close the channel. */
bool request_send(struct channel *channel, const char *job, json_t *request,
                  struct problem *problem);
json_t *request_await(struct channel *channel, const char *job, double seconds,
                      struct problem *problem);

#endif
