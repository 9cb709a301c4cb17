#include "common/http/client.h"

#include <array>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/time/time.h"
#include "common/http/libcurl.h"
#include "common/status/status.h"
#include "common/system/environment.h"
#include "common/system/stop.h"

namespace perflab::http {
namespace {

// To connect, and for each wait on the server.
constexpr absl::Duration kClientTimeout = absl::Seconds(15);
// For a server that sends a byte now and then.
constexpr absl::Duration kLongestTransfer = absl::Minutes(1);
constexpr size_t kLargestResponse = size_t{64} << 20U;

std::string EitherVariable(const char* first, const char* second) {
  const std::string value = system::Environment(first);
  return value.empty() ? system::Environment(second) : value;
}

// One request and its answer.
class Transfer {
 public:
  explicit Transfer(const Libcurl& curl)
      : curl_(curl),
        headers_(nullptr, curl.slist_free_all),
        handle_(curl.easy_init(), curl.easy_cleanup) {}

  absl::StatusOr<ClientResponse> Perform(const ClientRequest& request) {
    SetLimits();
    SetFromEnvironment(request.url);
    RETURN_IF_ERROR(SetRequest(request));
    Set(CURLOPT_ERRORBUFFER, details_.data());
    Set(CURLOPT_PREREQFUNCTION, OnConnected);
    Set(CURLOPT_PREREQDATA, this);
    Set(CURLOPT_WRITEFUNCTION, OnBody);
    Set(CURLOPT_WRITEDATA, this);
    if (code_ == CURLE_OK) code_ = curl_.easy_perform(handle_.get());
    if (code_ != CURLE_OK) {
      return absl::Status(connected_ ? absl::StatusCode::kUnknown : absl::StatusCode::kUnavailable,
                          absl::StrCat("no answer from ", OriginOf(request.url), ": ", Cause()));
    }
    response_.status = StatusOf(CURLINFO_RESPONSE_CODE);
    curl_header* header = nullptr;
    while ((header = curl_.easy_nextheader(handle_.get(), CURLH_HEADER, -1, header)) != nullptr)
      response_.headers[absl::AsciiStrToLower(header->name)] = header->value;
    return std::move(response_);
  }

 private:
  template <typename Value>
  void Set(CURLoption option, Value value) {
    if (code_ == CURLE_OK) code_ = curl_.easy_setopt(handle_.get(), option, value);
  }

  void SetLimits() {
    const long seconds = absl::ToInt64Seconds(kClientTimeout);
    Set(CURLOPT_CONNECTTIMEOUT, seconds);
    Set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    Set(CURLOPT_LOW_SPEED_TIME, seconds);
    Set(CURLOPT_TIMEOUT, long{absl::ToInt64Seconds(kLongestTransfer)});
    Set(CURLOPT_NOPROGRESS, 0L);
    Set(CURLOPT_XFERINFOFUNCTION, OnProgress);
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_PROTOCOLS_STR, "http,https");
    Set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    // Credentials come only from secrets. Each is for one URL prefix, so paths are sent unchanged.
    Set(CURLOPT_DISALLOW_USERNAME_IN_URL, 1L);
    Set(CURLOPT_PATH_AS_IS, 1L);
  }

  // libcurl itself reads https_proxy, HTTPS_PROXY, all_proxy and ALL_PROXY.
  void SetFromEnvironment(const std::string& url) {
    // libcurl ignores HTTP_PROXY, though only a CGI program has reason to distrust it.
    const std::string proxy = EitherVariable("http_proxy", "HTTP_PROXY");
    if (url.starts_with("http://") && !proxy.empty()) Set(CURLOPT_PROXY, proxy.c_str());
    // To a proxy, these names mean its own host.
    std::string direct = EitherVariable("no_proxy", "NO_PROXY");
    if (direct != "*") direct.insert(0, "localhost,127.0.0.1,::1,");
    Set(CURLOPT_NOPROXY, direct.c_str());
    // libcurl also ignores OpenSSL's variables for other certificate authorities.
    if (const std::string file = system::Environment("SSL_CERT_FILE"); !file.empty()) {
      for (const CURLoption option : {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO})
        Set(option, file.c_str());
    }
    if (const std::string folder = system::Environment("SSL_CERT_DIR"); !folder.empty()) {
      for (const CURLoption option : {CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH})
        Set(option, folder.c_str());
    }
  }

  absl::Status SetRequest(const ClientRequest& request) {
    std::map<std::string, std::string> headers = request.headers;
    headers["User-Agent"] = "perflab/" PERFLAB_VERSION;
    if (!request.json.empty()) headers["Content-Type"] = "application/json";
    // Empty, so that libcurl adds none.
    headers["Expect"] = "";
    for (const auto& [name, value] : headers) {
      if (value.find_first_of("\r\n") != std::string::npos)
        return absl::UnavailableError("the header " + name + " would hold a line break");
      headers_.reset(
          curl_.slist_append(headers_.release(), absl::StrCat(name, ": ", value).c_str()));
    }
    Set(CURLOPT_HTTPHEADER, headers_.get());
    Set(CURLOPT_URL, request.url.c_str());
    Set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (request.method == "HEAD") {
      Set(CURLOPT_NOBODY, 1L);
    } else if (request.method != "GET") {
      Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.json.size()));
      Set(CURLOPT_POSTFIELDS, request.json.c_str());
    }
    return absl::OkStatus();
  }

  int StatusOf(CURLINFO which) const {
    long status = 0;
    curl_.easy_getinfo(handle_.get(), which, &status);
    return static_cast<int>(status);
  }

  std::string Cause() const {
    if (response_.body.size() > kLargestResponse)
      return absl::StrCat("it sent more than ", kLargestResponse >> 20U, " MiB");
    if (const int status = StatusOf(CURLINFO_HTTP_CONNECTCODE); status >= 300)
      return absl::StrCat("the proxy answered ", status);
    // The details of other errors can quote a URL, and so a password.
    const bool harmless = code_ == CURLE_COULDNT_CONNECT || code_ == CURLE_PEER_FAILED_VERIFICATION;
    return harmless && details_[0] != '\0' ? details_.data() : curl_.easy_strerror(code_);
  }

  // Called once any tunnel and TLS are up, just before the request goes out.
  static int OnConnected(void* self, char* /*to*/, char* /*from*/, int /*to_port*/,
                         int /*from_port*/) {
    static_cast<Transfer*>(self)->connected_ = true;
    return CURL_PREREQFUNC_OK;
  }

  // Called about once a second. Any answer but 0 ends the transfer.
  static int OnProgress(void* /*self*/, curl_off_t /*to_get*/, curl_off_t /*got*/,
                        curl_off_t /*to_send*/, curl_off_t /*sent*/) {
    return system::StopRequested() ? 1 : 0;
  }

  static size_t OnBody(char* bytes, size_t /*one*/, size_t size, void* self) {
    std::string& body = static_cast<Transfer*>(self)->response_.body;
    return body.append(bytes, size).size() <= kLargestResponse ? size : 0;
  }

  Libcurl curl_;
  CURLcode code_ = CURLE_OK;  // The first failure.
  bool connected_ = false;
  ClientResponse response_;
  std::array<char, CURL_ERROR_SIZE> details_ = {};
  std::unique_ptr<curl_slist, decltype(Libcurl::slist_free_all)> headers_;
  // Last, since it refers to the others.
  std::unique_ptr<CURL, decltype(Libcurl::easy_cleanup)> handle_;
};

}  // namespace

absl::StatusOr<ClientResponse> Send(const ClientRequest& request) {
  ASSIGN_OR_RETURN(const Libcurl curl, LoadLibcurl());
  return Transfer(curl).Perform(request);
}

std::string OriginOf(const std::string& url) {
  const size_t slashes = url.find("//");
  const size_t host = slashes == std::string::npos ? 0 : slashes + 2;
  std::string origin = url.substr(0, url.find_first_of("/?#", host));
  const size_t at = origin.rfind('@');
  return at == std::string::npos || at < host ? origin : origin.erase(host, at + 1 - host);
}

}  // namespace perflab::http
