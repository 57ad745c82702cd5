/* replay FILE...: gives each file to the fuzz target once, in a build that has no libFuzzer. */
#include "targets.h"

#include <stdio.h>

int
main (int argc, char **argv)
{
  for (int i = 1; i < argc; i++)
    {
      g_autofree char *data = NULL;
      gsize size;
      g_assert_true (g_file_get_contents (argv[i], &data, &size, NULL));
      LLVMFuzzerTestOneInput ((const guint8 *)data, size);
      printf ("ok %s\n", argv[i]);
    }
  return 0;
}
