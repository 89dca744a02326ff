/* The program's configuration, which each rank keeps in read-only pages. */
#ifndef RUNTIME_MODEL_CONFIG_H
#define RUNTIME_MODEL_CONFIG_H

#include "runtime/transport/message.h"

void config_receive(const struct msg *m);
void configs_close(void);

#endif
