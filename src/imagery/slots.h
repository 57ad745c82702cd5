/* Which tiles some scenes need, before any of them is fetched or hashed. A slot is the place of one tile. */
#pragma once

#include "base/context.h"
#include "imagery/source.h"
#include "imagery/tile.h"

typedef struct
{
  Tile *tile;                 /* as planned, and later as found */
  const Tile *known;          /* as the last `fetch` left it, or NULL */
  const TileVersion *version; /* what a rebuild has to find, or NULL */
  GPtrArray *scenes;          /* const Scene *, whose crops it reaches */
  GPtrArray *dated_scenes;    /* those whose vehicle stands on it, and whose table gave a flight date */

  const Service *service; /* NULL for a local file */
  Bounds square;          /* in the service's coordinate system */

  const Service *archive; /* whose historical WMS has the tile's earlier years, or NULL */
  Bounds archive_square;
  int year; /* it is taken from this layer of that WMS */

  gboolean fetched;
} Slot;

typedef struct
{
  const Settings *settings;
  ImagerySource *source;
  char *cache; /* the folder of the downloads */
  TileSurvey survey;
  GPtrArray *slots; /* Slot *: those that have scenes, from west to east and then from south to north */
  GPtrArray *spare; /* Slot *: the others */
  GHashTable *by_name;
  GHashTable *waivers;
  int latest_given_year;
  Service *pieces; /* the squares into which a remote raster is cut, or NULL */
  guint unplaced;  /* pictures in the folder that have no georeference */

  /* private */
  GPtrArray *known;
  GHashTable *known_by_name, *versions;
} SlotPlan;

/* Only reads the manifest. */
SlotPlan *slot_plan_new (Manifest *manifest, const Scene *const *scenes, gsize count, const Context *context,
                         GError **error);
void slot_plan_free (SlotPlan *plan);

/* For the files that find the slots of one kind of source: takes the tile over, and gives it a slot. */
Slot *slot_plan_add (SlotPlan *plan, Tile *tile);

/* Gives each raster of a folder, each member of a VRT or a single raster a slot. A file that stands for something on
 * a server gets none, and sets `is_remote`. */
gboolean slots_of_files (SlotPlan *plan, const Context *context, gboolean *is_remote, GError **error);

/* Gives each square of a service that a crop reaches a slot. `extent` may be NULL. */
gboolean slots_of_squares (SlotPlan *plan, const Service *service, const Bounds *extent, const Scene *const *scenes,
                           gsize count, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SlotPlan, slot_plan_free)
