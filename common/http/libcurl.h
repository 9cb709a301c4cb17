// libcurl, loaded when it is first used. It brings some twenty other libraries, and linking it
// would add their loading to the start of every command.
#pragma once

#include <curl/curl.h>

#include "absl/status/statusor.h"

namespace perflab::http {

// Each is the function of that name, less its "curl_".
struct Libcurl {
  decltype(&curl_easy_cleanup) easy_cleanup;
  decltype(&curl_easy_getinfo) easy_getinfo;
  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_nextheader) easy_nextheader;
  decltype(&curl_easy_perform) easy_perform;
  decltype(&curl_easy_setopt) easy_setopt;
  decltype(&curl_easy_strerror) easy_strerror;
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
};

// Safe to call from any thread. Unavailable if the library is missing or too old.
absl::StatusOr<Libcurl> LoadLibcurl();

}  // namespace perflab::http
