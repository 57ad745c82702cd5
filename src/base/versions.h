/* Which program and libraries are running, since the bytes of a crop or the last digit of a position depend on them. */
#pragma once

/* "gooseprep 0.1.0", "GDAL 3.6.2" and so on, joined by `separator`. */
char *versions_describe (const char *separator);
