#include "common/http/libcurl.h"

#include <dlfcn.h>

#include "absl/strings/str_cat.h"

namespace perflab::http {
namespace {

template <typename Function>
bool FindSymbol(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  return function != nullptr;
}

absl::StatusOr<Libcurl> OpenLibcurl() {
  void* const library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  Libcurl curl = {};
  decltype(&curl_global_init) global_init = nullptr;
  const bool found = library != nullptr && FindSymbol(library, "curl_global_init", global_init) &&
                     FindSymbol(library, "curl_easy_cleanup", curl.easy_cleanup) &&
                     FindSymbol(library, "curl_easy_getinfo", curl.easy_getinfo) &&
                     FindSymbol(library, "curl_easy_init", curl.easy_init) &&
                     FindSymbol(library, "curl_easy_nextheader", curl.easy_nextheader) &&
                     FindSymbol(library, "curl_easy_perform", curl.easy_perform) &&
                     FindSymbol(library, "curl_easy_setopt", curl.easy_setopt) &&
                     FindSymbol(library, "curl_easy_strerror", curl.easy_strerror) &&
                     FindSymbol(library, "curl_slist_append", curl.slist_append) &&
                     FindSymbol(library, "curl_slist_free_all", curl.slist_free_all);
  if (!found) {
    return absl::UnavailableError(
        absl::StrCat(dlerror(), "; install libcurl 7.85 or later, and start again"));
  }
  if (const CURLcode code = global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK)
    return absl::UnavailableError(absl::StrCat("libcurl: ", curl.easy_strerror(code)));
  return curl;
}

}  // namespace

absl::StatusOr<Libcurl> LoadLibcurl() {
  // Never destroyed, as other threads may still send while the process ends.
  static const auto* const curl = new absl::StatusOr<Libcurl>(OpenLibcurl());
  return *curl;
}

}  // namespace perflab::http
