/* One shard: a tar file in which the members of a scene follow each other, named KEY.FIELD. Any thread may call these.
 */
#pragma once

#include "publish/pack/plan.h"

/* A sample's fields, as in "aerial.jpg, front.jpg, lidar.npy, json". */
char *shard_describe_fields (const Sample *sample, const Manifest *manifest);

/* Of everything that decides the shard's bytes. */
Sha256 shard_fingerprint (const Shard *shard, const Plan *plan, const Manifest *manifest);

/* Advances `progress` by one for each sample. A file that does not have its recorded hash is an error. */
gboolean shard_write (const Shard *shard, const Plan *plan, const Manifest *manifest, SpoolWriter *writer,
                      Progress *progress, GError **error);
