/* Choosing, among what a bag says of the vehicle's whereabouts, one track for its pose and one for a raw receiver. */
#pragma once

#include "formats/bag/feed.h"

/* Gives the sink those two, in that order, and says where they came from. */
gboolean poses_deliver (Reading *reading, const Feeds *feeds, GError **error);
