/* The parts of `tern power`. Each returns the exit status. */
#ifndef TOOLS_POWER_POWER_H
#define TOOLS_POWER_POWER_H

int power_survey(bool as_json);
int power_restore(void);

#endif
