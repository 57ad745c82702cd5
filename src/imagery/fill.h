/* Telling the fill around a raster's imagery from shadows and white roofs, which have the same colours.
 *
 * What differs is the shape of the connected area of that colour. Pure black or white is fill where it lies along the
 * edge of the imagery or in a corner, or is larger than any roof. The nodata colour is too, and also as a small hole,
 * but not in the specks where a bright or dark pixel happens to have it. */
#pragma once

#include "imagery/patch.h"

/* For a patch in RGB: notes in its cover which pixels have the colour of fill. `nodata` may be NULL. */
void fill_note_colours (const Patch *patch, const guint8 *nodata);

typedef struct
{
  Rect extent;
  double pixel_m;
  gboolean has_nodata;

  /* An area is followed beyond the patch, so that the verdict on it does not depend on who asks. */
  gboolean (*read) (const Patch *patch, gpointer data, GError **error);
  gpointer data;
} FillRaster;

/* Changes the cover of the fill in `patch`, which has been read from the raster, with the colours noted. */
gboolean fill_mark (const FillRaster *raster, const Patch *patch, GError **error);
