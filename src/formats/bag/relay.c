#include "formats/bag/relay.h"

enum
{
  MAX_BYTES = 400 * 1024 * 1024,
  JOBS_PER_THREAD = 2,
};

typedef struct
{
  gpointer job;
  gsize bytes;
  gboolean done;
  GError *error;
} Ticket;

struct Relay
{
  RelayFunc work, finish;
  GDestroyNotify free_job;
  GThreadPool *pool;
  GQueue tickets;
  guint max_jobs;
  gsize bytes;
  GMutex lock; /* over `done` */
  GCond progress;
};

static void
run (gpointer data, gpointer owner)
{
  Ticket *ticket = data;
  Relay *relay = owner;
  relay->work (ticket->job, &ticket->error);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&relay->lock);
  ticket->done = TRUE;
  g_cond_signal (&relay->progress);
}

Relay *
relay_new (guint threads, RelayFunc work, RelayFunc finish, GDestroyNotify free_job)
{
  threads = MAX (threads, 1);
  Relay *relay = g_new (Relay, 1);
  *relay = (Relay){ .work = work, .finish = finish, .free_job = free_job, .max_jobs = JOBS_PER_THREAD * threads + 1 };
  g_mutex_init (&relay->lock);
  g_cond_init (&relay->progress);
  relay->pool = g_thread_pool_new (run, relay, (int)threads, TRUE, NULL);
  return relay;
}

static void
drop_oldest (Relay *relay)
{
  Ticket *ticket = g_queue_pop_head (&relay->tickets);
  relay->bytes -= ticket->bytes;
  relay->free_job (ticket->job);
  g_clear_error (&ticket->error);
  g_free (ticket);
}

void
relay_free (Relay *relay)
{
  g_thread_pool_free (relay->pool, TRUE, TRUE);
  while (relay->tickets.length > 0)
    drop_oldest (relay);
  g_mutex_clear (&relay->lock);
  g_cond_clear (&relay->progress);
  g_free (relay);
}

static gboolean
finish_oldest (Relay *relay, GError **error)
{
  Ticket *ticket = g_queue_peek_head (&relay->tickets);
  g_mutex_lock (&relay->lock);
  while (!ticket->done)
    g_cond_wait (&relay->progress, &relay->lock);
  g_mutex_unlock (&relay->lock);

  gboolean finished = !ticket->error && relay->finish (ticket->job, error);
  if (ticket->error)
    g_propagate_error (error, g_steal_pointer (&ticket->error));
  drop_oldest (relay);
  return finished;
}

gboolean
relay_make_room (Relay *relay, gsize bytes, GError **error)
{
  while (relay->tickets.length >= relay->max_jobs || (relay->tickets.length > 0 && relay->bytes + bytes > MAX_BYTES))
    if (!finish_oldest (relay, error))
      return FALSE;
  return TRUE;
}

void
relay_add (Relay *relay, gpointer job, gsize bytes)
{
  Ticket *ticket = g_new (Ticket, 1);
  *ticket = (Ticket){ .job = job, .bytes = bytes };
  relay->bytes += bytes;
  g_queue_push_tail (&relay->tickets, ticket);
  g_thread_pool_push (relay->pool, ticket, NULL);
}

gboolean
relay_finish_all (Relay *relay, GError **error)
{
  while (relay->tickets.length > 0)
    if (!finish_oldest (relay, error))
      return FALSE;
  return TRUE;
}
