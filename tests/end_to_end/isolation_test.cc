// A remote, a webhook or a client that hangs holds up only itself.
#include <httplib.h>

#include <csignal>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "common/system/periodic.h"
#include "tests/end_to_end/fake_host.h"
#include "tests/support/silent_server.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

// Makes git reach "ssh://remote/PATH" at PATH on this machine, unless ~/silent exists.
void UseLocalSsh(const World& world) {
  world.Write("../ssh",
              R"sh(if [ -e ~/silent ]; then touch ~/asked; exec sleep 600; fi; exec sh -c "$2")sh");
  world.Shell(
      "git config --global core.sshCommand 'sh ~/ssh'; git config --global ssh.variant simple");
}

bool HasMeasured(const World& world, const std::string& project, const std::string& commit) {
  return absl::StrContains(world.Perflab("history --format csv --project " + project).out, commit);
}

TEST(Isolation, AWatchOfASilentRemoteHoldsUpNothingElse) {
  World world;
  CommitScriptedSlowdown(world);
  UseLocalSsh(world);
  Background& lab = world.Up();
  for (const std::string name : {"a", "b"}) {
    world.Write("../" + name + ".toml",
                absl::StrCat("project = '", name, "'\nrepository = 'ssh://remote",
                             world.repository().string(),
                             "'\n[suites.micro]\nrun = 'sh bench.sh {output}'\n"));
    world.Shell("perflab watch --poll 100ms --rounds 1 --config ~/" + name + ".toml");
  }
  world.Shell("perflab watch --poll 100ms --rounds 1");
  const std::string first = world.Shell("git rev-parse HEAD");
  WaitUntil("all are measured",
            [&] { return HasMeasured(world, "a", first) && HasMeasured(world, "b", first); });
  world.Shell("touch ~/silent");
  WaitUntil("a fetch hangs", [&] { return exists(world / "asked"); });

  const std::string next = world.Commit({});
  WaitUntil("the other watch goes on", [&] { return HasMeasured(world, "p", next); });
  world.Shell("perflab backup ~/backups; perflab check; perflab project delete b --yes");
  // Had any of that waited for the fetch, its deadline would have shown by now.
  EXPECT_EQ(world.Data("alerts --project a").err, "");
  WaitUntil("it shows as that project's fault", [&] {
    return absl::StrContains(world.Data("alerts --project a").err, "git took longer than 30s");
  });
  EXPECT_EQ(world.Data("alerts --project p").err, "");

  world.Shell("rm ~/asked");
  WaitUntil("it tries again", [&] { return exists(world / "asked"); });
  lab.Signal(SIGTERM);
  EXPECT_EQ(lab.Wait(), 0);
  world.Shell("rm ~/silent");
  world.Up();
  WaitUntil("it catches up", [&] { return HasMeasured(world, "a", next); });
}

// Only the commits between the two ends need a submodule, so the bisection has to fetch it.
std::string CommitRangeThatNeedsAFetch(const World& world) {
  world.Commit(
      {{"perflab.toml", "project = 'p'\nrepository = 'file://" + world.repository().string() +
                            "'\n[suites.micro]\nrun = 'cp results.csv {output}'\n"},
       {"results.csv", "benchmark,value\nwork,100\n"}});
  world.Shell(
      R"(git tag good; git init -q ~/library; git -C ~/library commit -qm Start --allow-empty
      git -c protocol.file.allow=always submodule -q add ~/library library)");
  world.Commit({});
  std::string culprit = world.Commit({{"results.csv", "benchmark,value\nwork,200\n"}});
  world.Commit({});
  world.Shell("git rm -qf library; git commit -qm Drop; mv ~/library ~/away");
  return culprit;
}

constexpr const char* kBisectRange =
    "bisect --good good --bad main --filter work --no-evidence --format json";

TEST(Isolation, ABisectionTriesAFailedFetchAgain) {
  World world;
  const std::string culprit = CommitRangeThatNeedsAFetch(world);
  world.Up();
  Background& bisect = world.Start(absl::StrCat("perflab ", kBisectRange));
  WaitUntil("it says so", [&] { return absl::StrContains(bisect.Log(), "trying again"); });
  // Nor does it need the project's own remote any more.
  world.Shell("mv ~/away ~/library; mv .git ~/gone.git");
  EXPECT_EQ(bisect.Wait(), 0);
  EXPECT_THAT(bisect.Log(), HasSubstr(culprit));
}

TEST(Isolation, ABisectionWaitsForARemoteThatIsAwayAtItsStart) {
  World world;
  const std::string culprit = CommitRangeThatNeedsAFetch(world);
  world.Up();
  world.Shell("mv ~/away ~/library; mv .git ~/gone.git");
  Background& bisect = world.Start(absl::StrCat("perflab ", kBisectRange));
  WaitUntil("it says so", [&] { return absl::StrContains(bisect.Log(), "trying again"); });
  world.Shell("mv ~/gone.git .git");
  EXPECT_EQ(bisect.Wait(), 0);
  EXPECT_THAT(bisect.Log(), HasSubstr(culprit));
}

TEST(Isolation, ABisectionWhoseFetchKeepsFailingExitsWithThree) {
  World world;
  CommitRangeThatNeedsAFetch(world);
  world.Up();
  world.Write("../q.toml", "project = 'q'\nrepository = 'file://" + (world / "nowhere").string() +
                               "'\n[suites.micro]\nrun = 'true'\n");
  Background& at_start = world.Start(absl::StrCat("perflab ", kBisectRange, " --config ~/q.toml"));
  const Outcome failed = world.Perflab(kBisectRange);
  EXPECT_EQ(at_start.Wait(), 3) << at_start.Log();
  EXPECT_EQ(failed.status, 3);
  EXPECT_THAT(failed.err, testing::ContainsRegex("gave up: .*cannot fetch"));
}

void RaiseAlertWithWebhook(const World& world, const std::string& project, const std::string& url) {
  world.Write("perflab.toml", "project = '" + project + "'\n[alerts]\nwebhook = 'HOOK'\n");
  std::string csv = "benchmark,revision,value,date\n";
  for (int revision = 0; revision < 20; ++revision)
    absl::StrAppend(&csv, "b,", revision, revision < 15 ? ",100," : ",200,",
                    absl::FormatTime(absl::Now() + absl::Seconds(revision)), "\n");
  world.Write("h.csv", csv);
  world.Shell(absl::StrCat("perflab project configure; echo ", url,
                           " | perflab secret set HOOK --project ", project,
                           "; perflab import --history h.csv --project ", project));
}

TEST(Isolation, AWebhookThatHangsDelaysNoOtherAndItsMessageOutlastsACrash) {
  const std::unique_ptr<FakeHost> github = NewFakeGitHub();
  World world;
  const SilentServer silent;
  Background& lab = world.Up("--no-agent");
  RaiseAlertWithWebhook(world, "a", absl::StrCat("http://127.0.0.1:", silent.port(), "/"));
  WaitUntil("it is being sent", [&] { return silent.HasCaller(); });
  RaiseAlertWithWebhook(world, "b", github->url() + "/hook");
  WaitUntil("the other is told", [&] { return github->Now().hooks.size() == 1; });
  EXPECT_EQ(world.Data("alerts --project a").err, "") << "the first has already timed out";

  lab.Stop(SIGKILL);
  world.Up("--no-agent");
  WaitUntil("it shows as that outlet's fault", [&] {
    return absl::StrContains(world.Data("alerts --project a").err,
                             "1 message to the webhook will be sent again");
  });
  world.Shell("perflab alert accept 1; echo " + github->url() +
              "/hook | perflab secret set HOOK --project a");
  WaitUntil("both arrive", [&] { return github->Now().hooks.size() == 3; });
  const Json hooks = github->Now().hooks;
  EXPECT_EQ(hooks[1]["alert"]["state"], "open");
  EXPECT_EQ(hooks[2]["alert"]["state"], "accepted");
  EXPECT_NE(hooks[1]["message_id"], hooks[2]["message_id"]);
  WaitUntil("the fault ends", [&] { return world.Data("alerts --project a").err.empty(); });
}

system::Descriptor ConnectAndSend(int port, const std::string& bytes) {
  system::Descriptor client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address = LoopbackAddress(port);
  if (connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      !client.WriteAll(bytes))
    throw std::runtime_error("cannot connect");
  return client;
}

int WebPortOf(const World& world) {
  const std::string url = Json::parse(Contents(world / "lab/connection.json"))["web"];
  return std::stoi(url.substr(url.rfind(':') + 1));
}

TEST(Isolation, TheWebViewAnswersBesideClientsThatSendAByteASecond) {
  World world;
  world.Up("--no-agent");
  const int port = WebPortOf(world);
  for (const char* start :
       {"GET / HTTP/1.1\r\nHost: localhost\r\nX: ",
        "POST /login HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\n"}) {
    std::vector<system::Descriptor> clients(120);
    for (system::Descriptor& client : clients) {
      client = ConnectAndSend(port, start);
      // The library's queue of connections to accept is short.
      absl::SleepFor(absl::Milliseconds(2));
    }
    const std::jthread dripping = system::RunPeriodically(std::chrono::seconds(1), [&] {
      for (const system::Descriptor& client : clients) send(client.get(), "x", 1, MSG_NOSIGNAL);
    });
    httplib::Client visitor("127.0.0.1", port);
    visitor.set_read_timeout(60);
    const httplib::Result health = visitor.Get("/healthz");
    ASSERT_TRUE(health) << start;
    EXPECT_EQ(health->status, 200);
  }
}

TEST(Isolation, StreamsOfAQuietRunThatWereClosedMakeRoomForOthers) {
  World world;
  CommitScriptedSlowdown(world, "", "touch ~/began; sleep 600");
  world.Up();
  world.Data("run --revision HEAD --detach");
  WaitUntil("it is quiet", [&] { return exists(world / "began"); });
  // Nor does the first run of a project keep this waiting.
  world.Data("alerts --project p");
  const std::string token = Json::parse(Contents(world / "lab/connection.json"))["token"];
  const auto watch = [&] {
    const system::Descriptor client =
        ConnectAndSend(WebPortOf(world),
                       "GET /api/v1/Controller/WatchRun?id=1 HTTP/1.1\r\nHost: localhost\r\n"
                       "Authorization: Bearer " +
                           token + "\r\n\r\n");
    std::string answer(std::strlen("HTTP/1.1 200"), ' ');
    client.Read(answer);
    return answer == "HTTP/1.1 200";
  };
  for (int stream = 0; stream < 100; ++stream) WaitUntil("there is room for a stream", watch);
}

}  // namespace
}  // namespace perflab::test
