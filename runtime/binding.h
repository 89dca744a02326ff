/* Giving each rank its own cores, out of those that it was given. */
#ifndef RUNTIME_BINDING_H
#define RUNTIME_BINDING_H

/* Collective. Returns whether some ranks of this host have to share a processor. */
bool binding_open(bool bind);

/* Gives the thread back the processors that it had. */
void binding_close(void);

#endif
