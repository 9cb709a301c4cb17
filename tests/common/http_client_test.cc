#include <cstdlib>

#include "common/http/client.h"
#include "common/http/server.h"
#include "common/system/process.h"
#include "tests/common/loopback_proxy.h"

namespace perflab::http {
namespace {

using test::ErrorOf;
using test::LoopbackProxy;
using test::Must;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

// On this machine, though not one of the names that never go through a proxy.
constexpr const char* kOtherHost = "127.0.0.2";

Response Echo(const Request& request) {
  if (request.path == "/moved") return {.status = 302, .headers = {{"Location", "/hook"}}};
  if (request.path == "/endless")
    return {.status = 200, .more = [] { return std::string(system::kMiB, 'x'); }};
  return {.status = 200,
          .text = absl::StrCat(request.path, " ", request.BearerToken(), " ",
                               request.is_write ? Must(request.read_body(99)).at(0).bytes : "")};
}

class HttpClient : public testing::Test {
 protected:
  HttpClient() { ClearVariables(); }

  static void ClearVariables() {
    for (const char* name :
         {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY",
          "no_proxy", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"}) {
      unsetenv(name);
    }
  }

  static void Export(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

  // Each gives the server's origin.
  std::string Serve(const std::string& host = kOtherHost) {
    server = Must(Server::Start({.listen = {.host = host, .port = 0}, .answer = Echo}));
    return "http://" + server->address().ToString();
  }
  std::string ServeTls(const std::string& certified = kOtherHost) {
    const system::Captured made = Must(system::Capture(
        {.arguments = {"sh", "-c",
                       "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key -out "
                       "certificate.pem -addext subjectAltName=IP:" +
                           certified + " && openssl rehash ."},
         .directory = folder.path()},
        absl::Minutes(1)));
    EXPECT_EQ(made.exit_status, 0) << made.err;
    Export("SSL_CERT_FILE", folder / "certificate.pem");
    server = Must(Server::Start({.listen = {.host = kOtherHost, .port = 0},
                                 .certificate = folder / "certificate.pem",
                                 .key = folder / "key",
                                 .answer = Echo}));
    return "https://" + server->address().ToString();
  }

  static absl::StatusOr<ClientResponse> Post(const std::string& origin) {
    return Send({"POST", origin + "/hook", {{"Authorization", "Bearer sesame"}}, "{}"});
  }

  test::Scratch folder;
  std::unique_ptr<Server> server;
};

TEST_F(HttpClient, HttpsGoesThroughATunnelThatHidesTheTokenAndThePath) {
  const std::string origin = ServeTls();
  for (const char* name : {"HTTPS_PROXY", "https_proxy"}) {
    LoopbackProxy proxy(server->address());
    Export(name, "http://me:word@" + proxy.address());
    const ClientResponse answer = Must(Post(origin));
    EXPECT_EQ(answer.body, "/hook sesame {}");
    EXPECT_EQ(answer.Header("via"), "");
    EXPECT_THAT(proxy.Seen(),
                ElementsAre(AllOf(StartsWith("CONNECT " + server->address().ToString()),
                                  HasSubstr("Proxy-Authorization: Basic bWU6d29yZA=="),
                                  Not(HasSubstr("sesame")), Not(HasSubstr("hook")))));
  }
}

TEST_F(HttpClient, PlainHttpGoesThroughItsOwnProxy) {
  const std::string origin = Serve();
  LoopbackProxy other(server->address());
  Export("HTTPS_PROXY", other.address());
  for (const char* name : {"HTTP_PROXY", "http_proxy"}) {
    LoopbackProxy proxy(server->address());
    Export(name, proxy.address());
    EXPECT_EQ(Must(Post(origin)).body, "/hook sesame {}");
    EXPECT_THAT(proxy.Seen(),
                ElementsAre(AllOf(StartsWith("POST " + origin + "/hook "),
                                  HasSubstr("User-Agent: perflab/"), Not(HasSubstr("Expect")))));
  }
  EXPECT_THAT(other.Seen(), IsEmpty());
}

TEST_F(HttpClient, HostsInNoProxyAndThisOneAreReachedDirectly) {
  const std::string origin = Serve();
  LoopbackProxy proxy(server->address());
  for (const auto& [name, hosts] : {std::pair("NO_PROXY", "a.invalid, 127.0.0.2"),
                                    {"no_proxy", "127.0.0.0/8"},
                                    {"NO_PROXY", "*"}}) {
    ClearVariables();
    Export("HTTP_PROXY", proxy.address());
    Export(name, hosts);
    EXPECT_TRUE(Must(Post(origin)).ok());
  }
  unsetenv("NO_PROXY");
  EXPECT_TRUE(Must(Post(Serve("127.0.0.1"))).ok());
  EXPECT_THAT(proxy.Seen(), IsEmpty());
}

TEST_F(HttpClient, AProxysRefusalMeansThatNothingWasSent) {
  const std::string origin = ServeTls();
  const LoopbackProxy proxy(server->address(), LoopbackProxy::Manner::kWantsLogin);
  Export("HTTPS_PROXY", proxy.address());
  EXPECT_EQ(Post(origin).status(),
            absl::UnavailableError("no answer from " + origin + ": the proxy answered 407"));
}

TEST_F(HttpClient, ARequestWithoutAnAnswerMayHaveBeenCarriedOut) {
  const std::string origin = Serve();
  for (const auto manner : {LoopbackProxy::Manner::kHangsUp, LoopbackProxy::Manner::kStalls}) {
    LoopbackProxy proxy(server->address(), manner);
    Export("HTTP_PROXY", proxy.address());
    EXPECT_EQ(Post(origin).status().code(), absl::StatusCode::kUnknown);
    EXPECT_EQ(proxy.Seen().size(), 1);
  }
}

TEST_F(HttpClient, ACertificateMustBeTrustedAndForThatHost) {
  const std::string origin = ServeTls();
  unsetenv("SSL_CERT_FILE");
  const absl::Status untrusted = Post(origin).status();
  EXPECT_EQ(untrusted.code(), absl::StatusCode::kUnavailable);
  EXPECT_THAT(ErrorOf(untrusted), HasSubstr("certificate"));
  Export("SSL_CERT_DIR", folder.path());
  EXPECT_EQ(ErrorOf(Post(origin)), "OK");
  EXPECT_THAT(ErrorOf(Post(ServeTls("127.0.0.3"))), HasSubstr("subject name"));
}

TEST_F(HttpClient, SendsThePathAsWrittenAndFollowsNoRedirect) {
  const std::string origin = Serve();
  EXPECT_EQ(Must(Send({.url = origin + "/a/../b"})).body, "/a/../b  ");
  const ClientResponse answer = Must(Send({.method = "HEAD", .url = origin + "/moved"}));
  EXPECT_TRUE(answer.IsRedirect());
  EXPECT_EQ(answer.Header("location"), "/hook");
}

TEST_F(HttpClient, StopsReadingAnEndlessAnswer) {
  EXPECT_THAT(ErrorOf(Send({.url = Serve() + "/endless"})), HasSubstr("more than 64 MiB"));
}

TEST_F(HttpClient, RefusesOtherSchemesLoginsInAUrlAndBrokenHeadersWithoutQuotingThem) {
  const std::string origin = Serve();
  for (const ClientRequest& request :
       {ClientRequest{.url = "file://" + folder.Write("sesame", "").string()},
        ClientRequest{.url = "http://me:sesame@" + server->address().ToString()},
        ClientRequest{.url = origin, .headers = {{"Authorization", "sesame\r\nMore: 1"}}}}) {
    const absl::Status refused = Send(request).status();
    EXPECT_EQ(refused.code(), absl::StatusCode::kUnavailable) << request.url;
    EXPECT_THAT(ErrorOf(refused), Not(HasSubstr("sesame")));
  }
}

}  // namespace
}  // namespace perflab::http
