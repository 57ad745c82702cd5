#include "base/digest.h"

#include "base/error.h"
#include "base/file.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <string.h>
#include <unistd.h>

Digest *
digest_new (void)
{
  Digest *digest = EVP_MD_CTX_new ();
  if (!digest || !EVP_DigestInit_ex (digest, EVP_sha256 (), NULL))
    g_error ("OpenSSL offers no SHA-256");
  return digest;
}

void
digest_free (Digest *digest)
{
  EVP_MD_CTX_free (digest);
}

void
digest_add (Digest *digest, const void *data, gsize size)
{
  EVP_DigestUpdate (digest, data, size);
}

void
digest_addf (Digest *digest, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *field = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  digest_add (digest, field, strlen (field) + 1);
}

Sha256
digest_finish (Digest *digest)
{
  static const char digits[] = "0123456789abcdef";
  guchar bytes[32];
  EVP_DigestFinal_ex (digest, bytes, NULL);
  Sha256 sha256 = { 0 };
  for (gsize i = 0; i < sizeof bytes; i++)
    {
      sha256.hex[2 * i] = digits[bytes[i] >> 4];
      sha256.hex[2 * i + 1] = digits[bytes[i] & 15];
    }
  return sha256;
}

Sha256
sha256_of_bytes (const void *data, gsize size)
{
  g_autoptr (Digest) digest = digest_new ();
  digest_add (digest, data, size);
  return digest_finish (digest);
}

gboolean
sha256_of_file (const char *path, Sha256 *sha256, guint64 *size, GError **error)
{
  g_auto (Fd) fd = open (path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return fail_errno (error, "%s", path);
  posix_fadvise (fd, 0, 0, POSIX_FADV_SEQUENTIAL);

  g_autoptr (Digest) digest = digest_new ();
  g_autofree char *block = g_malloc (FILE_BLOCK_SIZE);
  guint64 total = 0;
  for (gssize got; (got = read (fd, block, FILE_BLOCK_SIZE)) != 0; total += (guint64)got)
    {
      if (got < 0)
        return fail_errno (error, "%s", path);
      digest_add (digest, block, (gsize)got);
    }
  *sha256 = digest_finish (digest);
  if (size)
    *size = total;
  return TRUE;
}

Sha256
sha256_from_hex (const char *hex)
{
  Sha256 sha256 = { 0 };
  g_strlcpy (sha256.hex, hex, sizeof sha256.hex);
  return sha256;
}
