/* GDAL, set up when it is first needed: registering its drivers takes longer than most commands do. */
#pragma once

#include <gdal.h>
#include <glib.h>

/* Call before any other use of GDAL, from any thread. GDAL then prints nothing. */
void gdal_prepare (void);

/* Sets an error that ends with GDAL's last message on this thread. */
void gdal_error_set (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
#define fail_gdal(...) (gdal_error_set (__VA_ARGS__), FALSE)

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (GDALDatasetH, GDALClose, NULL)
