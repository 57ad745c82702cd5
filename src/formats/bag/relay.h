/* Jobs that are made and finished on one thread, in order, and worked on by others in between. */
#pragma once

#include <glib.h>

typedef struct Relay Relay;
typedef gboolean (*RelayFunc) (gpointer job, GError **error);

Relay *relay_new (guint threads, RelayFunc work, RelayFunc finish, GDestroyNotify free_job);

/* Abandons the jobs that are not finished. */
void relay_free (Relay *relay);

/* Finishes earlier jobs until there is room for one that needs `bytes` of memory. There always is for a single one. */
gboolean relay_make_room (Relay *relay, gsize bytes, GError **error);

void relay_add (Relay *relay, gpointer job, gsize bytes);

gboolean relay_finish_all (Relay *relay, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Relay, relay_free)
