/* Headings for a receiver's fixes, from the orientations on another topic. */
#pragma once

#include "formats/bag/feed.h"

/* Gives each fix the heading at its time, where there is one. */
void yaw_lend (const Feed *from, Feed *receiver);

/* Whether an Imu's yaw counts from north, as the receiver's direction of travel shows. Many count from wherever they
 * were switched on, from magnetic north, or along axes of their own. If not, it says why. */
gboolean yaw_is_tied_to_north (const Feed *imu, const Feed *receiver);
