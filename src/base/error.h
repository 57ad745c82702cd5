/* Failures. A message says where, why and what next; callers add their context with g_prefix_error. */
#pragma once

#include <glib.h>

#define GOOSEPREP_ERROR (g_quark_from_static_string ("gooseprep-error"))

void error_set (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Ends the message with the cause that errno names. */
void error_set_errno (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* For `return fail (error, ...)`. They are macros so that compilers and analysers see the FALSE. */
#define fail(...) (error_set (__VA_ARGS__), FALSE)
#define fail_errno(...) (error_set_errno (__VA_ARGS__), FALSE)

/* For `return fail_in (error, "%s: ", path)`: puts a place before the message of an error that is already set. */
#define fail_in(...) (g_prefix_error (__VA_ARGS__), FALSE)
