#include <httplib.h>
#include <thread>
#include "absl/strings/escaping.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {
namespace {

using testing::HasSubstr;

// Makes ~/NAME a repository with one commit of the file `cost`, or of the submodule `inner`.
void MakeLibrary(const World& world, const std::string& name, const std::string& inner) {
  world.Shell(absl::StrCat("git init -q ~/", name, "; cd ~/", name, "; ",
                           inner.empty()
                               ? "echo 700 >cost"
                               : "git -c protocol.file.allow=always submodule -q add ../" + inner,
                           "; git add -A; git commit -qm One"));
}

TEST(Sources, NestedSubmodulesReachTheAgentFromACheckoutOrAUrl) {
  World world;
  MakeLibrary(world, "inner", "");
  MakeLibrary(world, "outer", "inner");
  CommitScriptedSlowdown(world, "build = 'cp outer/inner/cost .'");
  world.Shell("git -c protocol.file.allow=always submodule -q add ../outer; git commit -qm Use");
  world.Shell("sed \"s|'[.]'|'file://$PWD'|; s|'p'|'q'|\" perflab.toml >~/url.toml");
  world.Up();
  const std::string run = "run --revision HEAD --rounds 1";
  EXPECT_THAT(world.Perflab(run).err, HasSubstr("git submodule update --init"));
  world.Shell("git -c protocol.file.allow=always submodule -q update --init --recursive");
  for (const std::string flags : {"", " --local", " --config ~/url.toml"}) {
    EXPECT_EQ(world.Data(run + flags).Row({{"benchmark", "work"}})["diff"], 700) << flags;
  }
  world.Write("outer/inner/cost", "900");
  EXPECT_THAT(world.Perflab("run --revision .").err,
              HasSubstr("\"outer\" has uncommitted changes"));
}

TEST(Sources, OnlyTheCommitDecidesWhatAnAgentsFilesHold) {
  World world;
  world.Commit({{".gitattributes",
                 "filtered filter=shout\nscript.cmd eol=crlf\nunreleased export-ignore\n"
                 "stamped export-subst\n"},
                {"filtered", "quiet\n"},
                {"script.cmd", "line\n"},
                {"unreleased", "here\n"},
                {"stamped", "$Format:%H$ $Id$\n"}});
  CommitScriptedSlowdown(world, "build = 'cp -p filtered script.cmd unreleased stamped ~/seen'");
  world.Shell(R"(mkdir -p ~/seen ~/.config/git; echo '* ident' >~/.config/git/attributes
      git config --global filter.shout.smudge 'tr a-z A-Z'
      git config --global core.autocrlf true
      git config --global tar.umask 077)");
  world.Data("run --local --revision HEAD --rounds 1");
  EXPECT_EQ(Contents(world / "seen/filtered"), "quiet\n");
  EXPECT_EQ(Contents(world / "seen/script.cmd"), "line\r\n");
  EXPECT_EQ(Contents(world / "seen/unreleased"), "here\n");
  EXPECT_EQ(Contents(world / "seen/stamped"), "$Format:%H$ $Id$\n");
  EXPECT_EQ(world.Shell("stat -c %a ~/seen/stamped"), "664");
}

TEST(Sources, AnLfsFileIsItsPointerInACommitAndInAWorkingTree) {
  World world;
  if (world.Shell("command -v git-lfs || true").empty()) GTEST_SKIP() << "there is no git-lfs";
  world.Shell("git lfs install --skip-repo");
  world.Commit({{".gitattributes", "*.bin filter=lfs -text\n"}, {"data.bin", "large"}});
  CommitScriptedSlowdown(world, "build = 'grep -v oid data.bin >>~/seen'");
  world.Write("data.bin", "larger");
  world.Data("run --local --base HEAD --diff . --rounds 1");
  const std::string pointer = "version https://git-lfs.github.com/spec/v1\nsize ";
  EXPECT_THAT(Contents(world / "seen"),
              testing::AllOf(HasSubstr(pointer + "5\n"), HasSubstr(pointer + "6\n")));
  EXPECT_THAT(world.Shell("rm ~/.gitconfig; GIT_CONFIG_NOSYSTEM=1 perflab run --local --revision . "
                          "2>&1 || true"),
              HasSubstr("\"data.bin\" is kept in Git LFS, which is not set up here"));
}

TEST(Sources, TheMirrorLogsInToAPrivateRepository) {
  World world;
  CommitScriptedSlowdown(world);
  world.Shell("git clone -q --bare . ~/served/p.git; git -C ~/served/p.git update-server-info");
  httplib::Server host;
  host.set_mount_point("/", world / "served");
  host.set_pre_routing_handler([](const httplib::Request& request, httplib::Response& response) {
    if (request.get_header_value("Authorization") ==
        "Basic " + absl::Base64Escape("ci:open-sesame")) {
      return httplib::Server::HandlerResponse::Unhandled;
    }
    response.status = 401;
    return httplib::Server::HandlerResponse::Handled;
  });
  const std::string url =
      absl::StrCat("http://127.0.0.1:", host.bind_to_any_port("127.0.0.1"), "/");
  const std::jthread serving([&](const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [&] { host.stop(); });
    host.listen_after_bind();
  });
  WaitUntil("it serves", [&] { return host.is_running(); });
  world.Shell(absl::StrCat("sed -i \"s|'[.]'|'", url,
                           "p.git'|\" perflab.toml; echo ci:open-sesame >~/login"));
  world.Up();
  const std::string run = "run --revision main --rounds 1";
  world.Shell(
      absl::StrCat("perflab secret set GIT --project p --url ", url, "elsewhere/ <~/login"));
  EXPECT_THAT(world.Perflab(run).err, HasSubstr("perflab secret set"));
  world.Shell(absl::StrCat("perflab secret set GIT --project p --url ", url, " <~/login"));
  EXPECT_EQ(world.Data(run).Row({{"benchmark", "work"}})["diff"], 200);
  EXPECT_EQ(world.Shell("grep -rl -e sesame -e Basic ~/lab/mirrors || true"), "");
}

TEST(Sources, ASecretReachesFetchAloneAndIsMasked) {
  World world;
  CommitScriptedSlowdown(world, R"(secrets = ["FEED"]
      fetch = 'echo "fetch has $FEED"; echo $FEED >kept; echo $FEED >~/seen'
      build = 'echo "build has [$FEED]"; cat kept; exit 1')");
  world.Up();
  EXPECT_THAT(world.Perflab("run --revision HEAD").err, HasSubstr("needs the secret \"FEED\""));
  world.Shell("echo open-sesame | perflab secret set FEED --project p");
  const Outcome run = world.Perflab("run --revision HEAD");
  EXPECT_EQ(Contents(world / "seen"), "open-sesame\n");
  const std::string logs = world.Perflab("logs").out;
  EXPECT_THAT(logs, HasSubstr("fetch has ***\nbuild has []\n***\n"));
  EXPECT_THAT(run.err + logs + world.Data("secret list --project p").out + world.Data("audit").out,
              testing::Not(HasSubstr("sesame")));
}

}  // namespace

}  // namespace perflab::test
