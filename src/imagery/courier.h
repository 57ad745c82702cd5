/* Filling a slot: from the source's own file, from the cache, or from the server. One courier serves one thread. */
#pragma once

#include "imagery/cache.h"

typedef struct Courier Courier;

/* `listed` is from metalink_read, or NULL. */
Courier *courier_new (const SlotPlan *plan, GHashTable *listed, const gint *cancelled);
void courier_free (Courier *courier);

/* Leaves the slot's tile absent, or hashed and described. It is the recorded version if that is to be had. */
gboolean courier_fill (Courier *courier, Slot *slot, FillFlags flags, GError **error);
