#include "cli/grid.h"

#include "base/text.h"

#include <stdio.h>

struct Grid
{
  guint text_columns, columns;
  GPtrArray *cells;
};

Grid *
grid_new (guint text_columns)
{
  Grid *grid = g_new (Grid, 1);
  *grid = (Grid){ text_columns, 0, g_ptr_array_new_with_free_func (g_free) };
  return grid;
}

void
grid_free (Grid *grid)
{
  g_ptr_array_unref (grid->cells);
  g_free (grid);
}

char *
grid_printable (const char *text)
{
  char *copy = g_strdup (text);
  for (char *c = copy; *c; c++)
    if (g_ascii_iscntrl (*c))
      *c = '?';
  return copy;
}

G_GNUC_PRINTF (1, 0)
static char *
printable (const char *format, va_list arguments)
{
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  return grid_printable (text);
}

void
grid_add (Grid *grid, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_ptr_array_add (grid->cells, printable (format, arguments));
  va_end (arguments);
}

void
grid_add_count (Grid *grid, guint64 count)
{
  grid_add (grid, "%s", text_count (count).text);
}

void
grid_end_row (Grid *grid)
{
  if (!grid->columns)
    grid->columns = grid->cells->len;
}

void
grid_print (const Grid *grid)
{
  g_return_if_fail (grid->columns > 0);
  g_autofree int *widths = g_new0 (int, grid->columns);
  for (guint i = 0; i < grid->cells->len; i++)
    widths[i % grid->columns] = MAX (widths[i % grid->columns], (int)g_utf8_strlen (grid->cells->pdata[i], -1));
  for (guint i = 0; i < grid->cells->len; i++)
    {
      const char *cell = grid->cells->pdata[i];
      guint column = i % grid->columns;
      int padding = widths[column] - (int)g_utf8_strlen (cell, -1), before = column < grid->text_columns ? 0 : padding;
      printf ("%*s%s%*s%s", before, "", cell, padding - before, "", column + 1 < grid->columns ? "  " : "\n");
    }
}

void
grid_print_line (const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *line = printable (format, arguments);
  va_end (arguments);
  puts (line);
}
