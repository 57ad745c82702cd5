/* Aligned columns on standard output. Control characters, which a table's text may hold, are shown as question marks.
 */
#pragma once

#include <glib.h>

typedef struct Grid Grid;

/* The first `text_columns` are flush left, and the others flush right. */
Grid *grid_new (guint text_columns);
void grid_free (Grid *grid);

void grid_add (Grid *grid, const char *format, ...) G_GNUC_PRINTF (2, 3);
void grid_add_count (Grid *grid, guint64 count);

/* All rows have as many cells as the first. */
void grid_end_row (Grid *grid);

void grid_print (const Grid *grid);

/* A line on its own. */
void grid_print_line (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* A copy of a text as these show it. */
char *grid_printable (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Grid, grid_free)
