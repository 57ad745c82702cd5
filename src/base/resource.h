/* Files of the source tree that are compiled into the program, so that it runs wherever it is copied. */
#pragma once

typedef struct
{
  const char *path;
  const char *text;
} Resource;

/* Made by build-aux/embed. Ends with a NULL path. */
extern const Resource resources[];

/* The text of the file at `path` in the source tree, such as "sql/views.sql". */
const char *resource_text (const char *path);
