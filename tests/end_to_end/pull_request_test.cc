#include "absl/time/clock.h"
#include "tests/end_to_end/fake_github.h"

namespace perflab::test {
namespace {

class PullRequests : public testing::Test {
 protected:
  // Pull request 1 branches off before main's slowdown, so only its merge base is a fair base.
  void Open(const std::string& from) {
    CommitScriptedSlowdown(world, github.Table(),
                           "while [ -e ~/hold ] && [ -e held ]; do sleep 0.05; done");
    github.Add(
        "/repos/o/r/pulls",
        {{"updated_at", absl::FormatTime("%FT%TZ", absl::Now(), absl::UTCTimeZone())},
         {"head", {{"repo", {{"full_name", from}}}}},
         {"base",
          {{"ref", "main"},
           {"repo",
            {{"full_name", "o/r"}, {"clone_url", "file://" + world.repository().string()}}}}}});
    world.Up();
    github.GiveSecrets(world);
  }

  std::string Push(const std::string& change) {
    std::string head =
        world.Shell("git checkout -q --detach main~1; " + change +
                    "; git add -A; git commit -qm Propose; git update-ref refs/pull/1/head HEAD; "
                    "git rev-parse HEAD; git checkout -q main");
    github.With(
        [&](FakeGitHub::State& state) { state.items["/repos/o/r/pulls/1"]["head"]["sha"] = head; });
    return head;
  }

  // Without a permission, GitHub knows no such user.
  void Approve(const std::string& commit, const std::string& login, const std::string& association,
               const std::string& permission = "") {
    github.With([&](FakeGitHub::State& state) {
      if (permission.empty()) return;
      state.items["/repos/o/r/collaborators/" + login + "/permission"] = {
          {"permission", permission}};
    });
    github.Add("/repos/o/r/pulls/1/reviews", {{"state", "APPROVED"},
                                              {"commit_id", commit},
                                              {"author_association", association},
                                              {"user", {{"login", login}}}});
  }

  void WaitForStatus(const std::string& commit, const std::string& state) {
    WaitUntil(commit + " is " + state, [&] {
      const Json statuses = github.Now().statuses;
      return !statuses.empty() && statuses.back()["sha"] == commit &&
             statuses.back()["state"] == state;
    });
  }

  FakeGitHub github;
  World world;
};

TEST_F(PullRequests, OneCommentAndAStatusFollowEachPush) {
  Open("o/r");
  world.Shell("perflab project configure");
  const std::string slower = Push("echo 150 >cost");
  world.Data("run --pull-request 1 --rounds 6")
      .Row({{"benchmark", "work"}, {"base", 100}, {"diff", 150}});
  WaitForStatus(slower, "failure");
  const std::string harmless = Push("touch README");
  world.Data("run --pull-request 1 --rounds 6");
  WaitForStatus(harmless, "success");
  const Json comments = github.List("/repos/o/r/issues/1/comments");
  ASSERT_EQ(comments.size(), 1);
  EXPECT_THAT(comments[0]["body"], testing::HasSubstr(harmless));
}

TEST_F(PullRequests, AForkRunsOnlyOnceApprovedAndANewPushCancelsIt) {
  Open("stranger/r");
  const std::string head = Push("touch held ~/hold");
  Approve(head, "stranger", "NONE", "read");
  world.Shell("perflab watch --pull-requests --rounds 1");
  EXPECT_THAT(world.Perflab("run --pull-request 1 --approve 0000000").err,
              testing::HasSubstr("--approve " + head));
  Approve(head, "writer", "MEMBER", "write");
  WaitForStatus(head, "pending");
  const std::string newer = Push("touch other");
  WaitForStatus(head, "error");
  EXPECT_EQ(world.Perflab("run --pull-request 1").status, 2);
  world.Data("run --pull-request 1 --rounds 6 --approve " + newer);
  EXPECT_EQ(world.Data("runs").Rows().size(), 3);
}

TEST_F(PullRequests, AForcePushBackToAnEarlierHeadIsMeasured) {
  Open("o/r");
  const auto push_back = [&](const std::string& head) {
    world.Shell("git update-ref refs/pull/1/head " + head);
    github.With(
        [&](FakeGitHub::State& state) { state.items["/repos/o/r/pulls/1"]["head"]["sha"] = head; });
  };
  const std::string slower = Push("touch held ~/hold; echo 150 >cost");
  world.Shell("perflab watch --pull-requests --rounds 1");
  WaitForStatus(slower, "pending");
  const std::string harmless = Push("touch README");
  WaitForStatus(harmless, "success");
  world.Shell("rm ~/hold");
  // One whose run was cancelled, and then one whose result the comment no longer shows.
  push_back(slower);
  WaitForStatus(slower, "failure");
  push_back(harmless);
  WaitForStatus(harmless, "success");
  EXPECT_THAT(github.List("/repos/o/r/issues/1/comments").at(0)["body"],
              testing::HasSubstr(harmless));
}

TEST_F(PullRequests, OnlyAReviewerWhoMayWriteApprovesAFork) {
  Open("stranger/r");
  world.Shell("perflab project configure");
  const std::string head = Push("touch README");
  Approve(head, "reader", "MEMBER", "read");
  Approve(head, "triager", "COLLABORATOR", "read");
  Approve(head, "former", "MEMBER", "none");
  Approve(head, "app[bot]", "COLLABORATOR");
  Approve(std::string(head.size(), '0'), "owner", "OWNER", "admin");
  const std::string run = "run --pull-request 1 --rounds 1";
  EXPECT_THAT(world.Perflab(run).err, testing::HasSubstr("nobody with write access has approved"));
  // So GitHub shows a member whose membership is private.
  Approve(head, "private", "CONTRIBUTOR", "admin");
  EXPECT_EQ(world.Data(run).Row({{"benchmark", "work"}})["diff"], 100);
}

}  // namespace

}  // namespace perflab::test
