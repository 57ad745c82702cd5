/* The orthophoto tiles that `fetch` found, and the versions of them that the dataset has used. */
#pragma once

#include "base/scene.h"
#include "manifest/manifest.h"

/* Metres in the dataset's coordinate system. */
typedef struct
{
  double west, south, east, north;
} Bounds;

/* The manifest stores these numbers. */
typedef enum
{
  TILE_ABSENT, /* the server has none */
  TILE_SPARE,  /* no crop is cut from it */
  TILE_USED,
} TileState;

typedef struct
{
  char *name; /* unique, and without any part of a local path that lies outside the source */
  TileState state;
  char *path;          /* absolute */
  char *view;          /* the VRT through which it is read, or NULL */
  char *assumed_crs;   /* of a file that names none, or NULL */
  gboolean downloaded; /* and so not trusted */
  char *stamp;         /* changes when the file, or one that describes it, is touched */

  Bounds bounds;     /* around its outline, which in another coordinate system is no rectangle */
  double margin_m;   /* how far beyond them resampling carries its pixels; 0 if it lies on the crops' grid */
  Sha256 placing;    /* of what puts its pixels on the map */
  char *flight_date; /* 2024-08-24, or NULL */

  /* Empty until a crop needs the tile. */
  guint64 size;
  Sha256 sha256;  /* of the file */
  Sha256 content; /* the same, or that of the pixels where gooseprep wrote the file */
  gint64 rank;    /* where tiles overlap, the lowest counts: the one that the dataset used first */
} Tile;

Tile *tile_copy (const Tile *tile);
void tile_free (Tile *tile);

/* Tile *, in the order of their names. */
GPtrArray *manifest_list_tiles (Manifest *manifest, GError **error);

/* Has the next `fetch` hash a tile again although its file seems untouched. */
gboolean manifest_doubt_tile (Manifest *manifest, const char *name, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tile, tile_free)
