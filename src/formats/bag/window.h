/* A view of any part of a file. It reads rather than maps, so that memory stays bounded and a file that shrinks or a
 * disk that fails gives an error, not a signal. */
#pragma once

#include "formats/bag/unpack.h"

/* Start with `g_auto (FileWindow) window = { .fd = fd }`. It does not close the file. */
typedef struct
{
  int fd;
  guint64 offset; /* of the buffer's content */
  Buffer buffer;
} FileWindow;

/* The bytes last until the next call. */
gboolean file_window_view (FileWindow *window, guint64 offset, gsize size, Bytes *bytes, GError **error);

/* Frees its memory. It can still be used. */
static inline void
file_window_clear (FileWindow *window)
{
  buffer_clear (&window->buffer);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FileWindow, file_window_clear)
