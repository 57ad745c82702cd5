/* Files and folders, with errors that name them. */
#pragma once

#include <glib.h>
#include <unistd.h>

enum
{
  FILE_BLOCK_SIZE = 256 * 1024 /* large enough to hide the system call, small enough to stay in the cache */
};

/* For `g_auto (Fd) fd = open (...)`. */
typedef int Fd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (Fd, close, -1)

/* What tells, without reading it, that a file has been touched. */
typedef struct
{
  guint64 size;
  gint64 mtime_ns;
} FileStamp;

/* FALSE, with errno set, if there is no such file. `stamp` may be NULL. */
gboolean file_stamp (const char *path, FileStamp *stamp);

gboolean file_write_all (int fd, const void *data, gsize size, const char *path, GError **error);

/* Makes the file, and the folders above it, appear whole and durable, in place of any that is there. For files that
 * the user named; a dataset's own go through its manifest. */
gboolean file_replace (const char *path, const void *data, gsize size, GError **error);

/* Makes a file's content or a folder's entries durable. */
gboolean file_sync (const char *path, GError **error);

/* Tells the system that a durable file will not be read soon, so that its memory can serve the next one. */
void file_uncache (const char *path);

gboolean folder_make (const char *path, GError **error);

/* Every entry below `root` that is not a folder, as sorted paths relative to it. Links are listed, not followed. */
GPtrArray *folder_list (const char *root, GError **error);

/* Removes a file, or a folder with all that it holds. A path that does not exist is no error. */
gboolean folder_remove (const char *path, GError **error);
