/* The program's configuration, which each rank keeps in read-only pages. */
#ifndef RUNTIME_MODEL_CONFIG_H
#define RUNTIME_MODEL_CONFIG_H

#include "runtime/transport/message.h"

/* nullptr if it is not set. */
void *config_items(const tern_config_ *config);

/* On this rank only. */
void config_set(tern_config_ *config, struct payload items);

void config_receive(const struct msg *m);
void configs_close(void);

#endif
