#include "net/request.h"

#include "base/error.h"
#include "base/text.h"

#include <curl/curl.h>
#include <math.h>
#include <string.h>

enum
{
  POLL_MS = 100,
  DEFAULT_STALL_S = 60,
  STALL_BYTES_PER_S = 1000,
  MAX_REDIRECTS = 10,
};

typedef struct curl_slist HeaderList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HeaderList, curl_slist_free_all)

struct Downloader
{
  CURLM *multi;
  CURL *easy;
};

typedef struct
{
  CURL *easy;
  const Download *download;
  const char *url;
  Part *part;
  const char *resumed; /* the validator of the bytes that the part held, or NULL */

  gboolean begun;
  guint64 total; /* 0 if the server does not say */
  Progress *progress;
  Answer answer; /* with `error`, why the transfer was broken off */
  GError *error;
} Request;

static gpointer
set_up_curl (gpointer unused G_GNUC_UNUSED)
{
  curl_global_init (CURL_GLOBAL_DEFAULT);
  return NULL;
}

Downloader *
downloader_new (void)
{
  static GOnce once = G_ONCE_INIT;
  g_once (&once, set_up_curl, NULL);
  Downloader *downloader = g_new (Downloader, 1);
  *downloader = (Downloader){ curl_multi_init (), curl_easy_init () };
  return downloader;
}

void
downloader_free (Downloader *downloader)
{
  curl_easy_cleanup (downloader->easy);
  curl_multi_cleanup (downloader->multi);
  g_free (downloader);
}

double
seconds_from_environment (const char *variable, double fallback_s)
{
  const char *text = g_getenv (variable);
  double seconds;
  return text && text_to_double (text, &seconds) && seconds > 0 && seconds < 1e6 ? seconds : fallback_s;
}

static const char *
header (CURL *easy, const char *name)
{
  struct curl_header *found;
  return curl_easy_header (easy, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : NULL;
}

static long
status_of (CURL *easy)
{
  long status = 0;
  curl_easy_getinfo (easy, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

/* If-Range takes no weak ETag. */
static const char *
validator_of (CURL *easy)
{
  const char *etag = header (easy, "ETag");
  return etag && !g_str_has_prefix (etag, "W/") ? etag : header (easy, "Last-Modified");
}

/* Not every server honours If-Range, so a range has to show by itself that it continues the same file. */
static gboolean
continues_part (Request *request)
{
  g_autofree char *start = g_strdup_printf ("bytes %" G_GUINT64_FORMAT "-", request->part->size);
  const char *range = header (request->easy, "Content-Range");
  if (!range || !g_str_has_prefix (range, start) || !strchr (range, '/'))
    return FALSE;
  request->total = g_ascii_strtoull (strchr (range, '/') + 1, NULL, 10);
  return request->resumed && g_strcmp0 (validator_of (request->easy), request->resumed) == 0;
}

static gboolean
break_off (Request *request, Answer answer, const char *cause)
{
  request->answer = answer;
  part_abandon (request->part);
  return fail (&request->error, "%s", cause);
}

static gboolean
begin_body (Request *request)
{
  request->begun = TRUE;
  if (status_of (request->easy) != 206)
    {
      curl_off_t length = -1;
      curl_easy_getinfo (request->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
      request->total = (guint64)MAX (length, 0);
      if (!part_restart (request->part, request->url, validator_of (request->easy), &request->error))
        return FALSE;
    }
  else if (!continues_part (request))
    return break_off (request, ANSWER_SETBACK, "the server sent a range of another file");

  if (request->download->context && request->total > request->part->size)
    request->progress = progress_start (request->download->context, "download", request->total - request->part->size);
  return TRUE;
}

static gboolean
take_bytes (Request *request, const char *bytes, gsize size)
{
  if (!request->begun && !begin_body (request))
    return FALSE;
  guint64 limit = request->download->max_size;
  if (limit && MAX (request->total, request->part->size + size) > limit)
    {
      g_autofree char *cause = g_strdup_printf ("it is larger than the limit of %s bytes", text_count (limit).text);
      return break_off (request, ANSWER_REFUSAL, cause);
    }
  if (request->progress)
    progress_advance (request->progress, size);
  return part_append (request->part, bytes, size, &request->error);
}

static size_t
on_bytes (char *bytes, size_t one G_GNUC_UNUSED, size_t size, void *data)
{
  Request *request = data;
  long status = status_of (request->easy);
  return (status == 200 || status == 206) && take_bytes (request, bytes, size) ? size : 0;
}

static void
configure (CURL *easy, const char *url)
{
  long stall_s = lround (ceil (seconds_from_environment ("GOOSEPREP_STALL_TIME", DEFAULT_STALL_S)));
  gboolean secure = g_strcmp0 (g_uri_peek_scheme (url), "https") == 0;
  curl_easy_reset (easy);
  curl_easy_setopt (easy, CURLOPT_URL, url);
  curl_easy_setopt (easy, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
  curl_easy_setopt (easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt (easy, CURLOPT_REDIR_PROTOCOLS_STR, secure ? "https" : "http,https");
  curl_easy_setopt (easy, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt (easy, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
  curl_easy_setopt (easy, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
  curl_easy_setopt (easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt (easy, CURLOPT_BUFFERSIZE, (long)FILE_BLOCK_SIZE);
  curl_easy_setopt (easy, CURLOPT_CONNECTTIMEOUT, stall_s);
  curl_easy_setopt (easy, CURLOPT_LOW_SPEED_TIME, stall_s);
  curl_easy_setopt (easy, CURLOPT_LOW_SPEED_LIMIT, (long)STALL_BYTES_PER_S);
  const char *authorities = g_getenv ("CURL_CA_BUNDLE");
  if (authorities && *authorities)
    curl_easy_setopt (easy, CURLOPT_CAINFO, authorities);
}

static CURLcode
perform (Downloader *downloader, const Download *download)
{
  int running = 1, queued;
  curl_multi_add_handle (downloader->multi, downloader->easy);
  while (!download_is_cancelled (download) && curl_multi_perform (downloader->multi, &running) == CURLM_OK && running)
    curl_multi_poll (downloader->multi, NULL, 0, POLL_MS, NULL);
  const CURLMsg *message = curl_multi_info_read (downloader->multi, &queued);
  CURLcode result = message ? message->data.result : CURLE_ABORTED_BY_CALLBACK;
  curl_multi_remove_handle (downloader->multi, downloader->easy);
  return result;
}

static Answer
judge_status (long status, const Part *part, GError **error)
{
  error_set (error, "the server answers with HTTP status %ld%s", status,
             status == 401 || status == 403 ? " (a user and password belong in ~/.netrc)" : "");
  if (status == 416)
    part_abandon (part);
  if (status == 404 || status == 410)
    return ANSWER_ABSENT;
  return status == 408 || status == 416 || status == 429 || status >= 500 ? ANSWER_SETBACK : ANSWER_REFUSAL;
}

/* libcurl's detailed message is left out, since it may quote the URL or the proxy's password. */
static Answer
judge_transport (CURLcode result, GError **error)
{
  const char *hint = "";
  Answer answer = ANSWER_REFUSAL;
  if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE)
    hint = " (CURL_CA_BUNDLE names the file of the certificates to trust)";
  else if (result == CURLE_UNSUPPORTED_PROTOCOL)
    hint = " (only http and https are used, and https is never left for http)";
  else if (result != CURLE_URL_MALFORMAT && result != CURLE_TOO_MANY_REDIRECTS)
    answer = ANSWER_SETBACK;
  error_set (error, "%s%s", curl_easy_strerror (result), hint);
  return answer;
}

static Answer
judge (Request *request, CURLcode result, GError **error)
{
  long status = status_of (request->easy);
  gboolean has_body = status == 200 || status == 206;
  if (has_body && result == CURLE_OK && !request->begun)
    begin_body (request);
  if (request->error)
    {
      g_propagate_error (error, request->error);
      return request->answer;
    }
  if (!has_body && (result == CURLE_OK || result == CURLE_WRITE_ERROR))
    return judge_status (status, request->part, error);
  if (result == CURLE_OK && request->total > request->part->size)
    result = CURLE_PARTIAL_FILE;
  return result == CURLE_OK ? ANSWER_COMPLETE : judge_transport (result, error);
}

Answer
request_send (Downloader *downloader, const Download *download, const char *url, Part *part, double *retry_after_s,
              GError **error)
{
  CURL *easy = downloader->easy;
  g_autofree char *validator = part_validator (part, url);
  Request request = { easy, download, url, part, validator, .answer = ANSWER_FATAL };
  configure (easy, url);
  curl_easy_setopt (easy, CURLOPT_WRITEFUNCTION, on_bytes);
  curl_easy_setopt (easy, CURLOPT_WRITEDATA, &request);

  g_autoptr (HeaderList) headers = NULL;
  if (validator)
    {
      g_autofree char *range = g_strdup_printf ("%" G_GUINT64_FORMAT "-", part->size);
      g_autofree char *condition = g_strconcat ("If-Range: ", validator, NULL);
      headers = curl_slist_append (NULL, condition);
      curl_easy_setopt (easy, CURLOPT_RANGE, range);
      curl_easy_setopt (easy, CURLOPT_HTTPHEADER, headers);
    }

  Answer answer = judge (&request, perform (downloader, download), error);
  g_clear_pointer (&request.progress, progress_finish);
  curl_off_t pause_s = 0;
  curl_easy_getinfo (easy, CURLINFO_RETRY_AFTER, &pause_s);
  *retry_after_s = (double)pause_s;
  return answer;
}
