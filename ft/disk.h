/* Checkpoints in a directory that all hosts share. Parts are staged in a hidden folder, which one
 * rename commits as checkpoint-NUMBER-ID. All of these block, and return an errno. */
#ifndef FT_DISK_H
#define FT_DISK_H

#include "ft/part.h"

/* Writes a part, whose records follow its header, and syncs it. */
int disk_stage(const char *directory, const struct part_header *part);

/* Stages the sound parts of a checkpoint that lie in a host's store and aren't staged yet: the
 * ranks' own copies, or with `buddies` those that they keep for others too. */
int disk_stage_store(const char *directory, const char *store, struct checkpoint_name checkpoint,
                     bool buddies);

/* ENOENT if a part is missing. Then removes all but the two newest checkpoints, and whatever was
 * staged for earlier ones. Committing again does no harm. */
int disk_commit(const char *directory, struct checkpoint_name checkpoint, uint64_t parts);

/* Removes what was staged. */
void disk_abandon(const char *directory, struct checkpoint_name checkpoint);

/* Removes all that is staged, once nothing writes there any more. */
void disk_abandon_all(const char *directory);

/* Calls `found` with the path of each committed checkpoint. */
int disk_list(const char *directory, void (*found)(const char *path, void *argument),
              void *argument);

#endif
