#include "cli/server/web_flags.h"

#include <re2/re2.h>
#include "absl/strings/strip.h"
#include "common/text/escape.h"
#include "config/settings.h"

namespace perflab::cli {

Flags WebFlags::flags() {
  return {
      {"--web", "HOST:PORT",
       "Where to serve the pages (default: 127.0.0.1:7457, or any port with --listen)", &listen_},
      {"--web-url", "URL",
       "Where people reach them, as behind a proxy, with any path; reports link to it", &url_},
      {"--web-certificate", "FILE", "Serve them over HTTPS, with this PEM certificate",
       &certificate_},
      {"--web-key", "FILE", "That certificate's key", &key_},
      {"--open-reading", "", "Let whoever reaches the pages read, with no token", &open_reading_}};
}

absl::StatusOr<analyzer::WebOptions> WebFlags::Options(bool usual_port,
                                                       const std::string& advertise) const {
  constexpr int kUsualWebPort = 7457;
  analyzer::WebOptions options{
      .listen = {.host = "127.0.0.1", .port = usual_port ? kUsualWebPort : 0},
      .site = {.open = open_reading_},
      .certificate = certificate_,
      .key = key_};
  if (!listen_.empty()) {
    ASSIGN_OR_RETURN(options.listen, WithContext("--web", rpc::Address::Parse(listen_)));
    options.advertise = advertise;
  }
  if (certificate_.empty() != key_.empty())
    return BadInput("give both --web-certificate and --web-key, or neither");
  if (url_.empty()) return options;
  options.site.url = absl::StrCat(absl::StripSuffix(url_, "/"), "/");
  // The path goes into a cookie's header, and must not be taken for one of the lab's own.
  static const RE2 plain(R"([^/]*//[^/?#]+/([\w.~-]+/)*)");
  static const RE2 own(R"([^/]*//[^/]+/(api/(v1/.*)?|assets/))");
  if (!config::IsWebUrl(url_) || !RE2::FullMatch(options.site.url, plain))
    return BadInput("--web-url: ", text::Quoted(url_),
                    " is not a URL such as https://perf.example.com or https://example.com/perf");
  if (RE2::FullMatch(options.site.url, own))
    return BadInput("--web-url: the lab has a path of that name itself; choose another");
  return options;
}

}  // namespace perflab::cli
