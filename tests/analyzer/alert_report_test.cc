#include "analyzer/report/alert_report.h"
#include "absl/strings/match.h"
#include "analyzer/report/alert_suspects.h"
#include "analyzer/report/benchmark_names.h"
#include "tests/analyzer/tracked_project.h"

namespace perflab::test {
namespace {

v1::AlertReport ReportOfSlowdown(TrackedProject& project, const std::string& suspects = "") {
  project.Measure(0, 40, [](int benchmark, int machine, int revision) {
    return 100 * Jitter(benchmark, machine, revision) *
           (revision >= 25 && machine % 2 == 1 ? 2 : 1);
  });
  const analyzer::BranchHistory results =
      Must(analyzer::SeriesForReport(project.Reader(), project.alerts.at(0)));
  return analyzer::ReportOf(
      {project.alerts.at(0), project.tracked, results, Proto<v1::Commits>(suspects)},
      output::Style::kMarkdown);
}

TEST(AlertReport, HasAllThatItsReadersKnow) {
  TrackedProject project(3, 4,
                         "[github]\nrepository = 'o/r'\n[labels]\nPGO = ['*.mibc']\nGC = ['gc/*']");
  const v1::AlertReport report = ReportOfSlowdown(
      project,
      "commits { id: 'abc' author: 'dev' subject: 'Inline more (#64688)' } touched: '*.mibc'");
  EXPECT_EQ(report.title(), "[Perf] arm64: 3 Regressions at 25");
  EXPECT_THAT(report.labels(),
              testing::UnorderedElementsAre("PGO", "arch-arm64", "kind-time", "machine-linux-arm64",
                                            "machine-windows-arm64", "os-linux", "os-windows",
                                            "perf-regression"));
  for (const char* part :
       {"https://github.com/o/r/compare/24...25", "[64688](https://github.com/o/r/pull/64688)",
        "### Regressions in Suite.Class",
        "| Test/Base | Test Quality | Modality | Baseline Outlier | Edge Detector |",
        "Test/Base on each platform", "perflab run --base 24 --diff 25", "Over 5%: yes",
        "Three later builds: yes", "The window: yes", "Welch's t: yes", "@@@", "^ 25: "})
    EXPECT_THAT(report.body(), testing::HasSubstr(part));
}

TEST(AlertReport, LinksToGitLab) {
  TrackedProject project(3, 4, "[gitlab]\nrepository = 'o/team/r'");
  const v1::AlertReport report = ReportOfSlowdown(
      project, "commits { id: 'abc' subject: 'A (!7)' } commits { id: 'def' subject: 'B (#8)' }");
  for (const char* path :
       {"compare/24...25", "commit/abc", "merge_requests/7", "archive/25/source.tar.gz"}) {
    EXPECT_THAT(report.body(),
                testing::HasSubstr(absl::StrCat("(https://gitlab.com/o/team/r/-/", path, ")")));
  }
  // There, that is an issue.
  EXPECT_THAT(report.body(), testing::Not(testing::HasSubstr("merge_requests/8")));
}

TEST(AlertReport, FitsAnIssueAndMentionsNobody) {
  TrackedProject project(900, 2);
  project.prefix = "```\n@everyone <img> [x](y) | " + std::string(300, 'n');
  const v1::AlertReport report = ReportOfSlowdown(project);
  EXPECT_LE(report.body().size(), analyzer::kLargestIssueBody);
  EXPECT_THAT(report.body(), testing::HasSubstr("smaller ones are left out"));
  std::string fence;
  for (const absl::string_view line : absl::StrSplit(report.body(), '\n')) {
    if (fence.empty() ? absl::StartsWith(line, "```") : line == fence)
      fence = fence.empty() ? std::string(line) : "";
    if (fence.empty()) {
      EXPECT_THAT(std::string(line), testing::Not(testing::ContainsRegex("@e|<img|[^\\]\\[x")));
    }
  }
  EXPECT_EQ(fence, "");
}

TEST(AlertReport, FindsClassesAndPullRequests) {
  for (const auto& [name, owner] : std::map<std::string, std::string>{
           {"System.Tests.Perf_Uri.Ctor(x: 1.5)", "System.Tests.Perf_Uri"},
           {"BM_Sort/8.5", "BM_Sort"},
           {"a::b::c", "a::b"},
           {"plain", ""},
           {"odd.", ""},
           {"odd::/", ""}})
    EXPECT_EQ(analyzer::ClassOf(name), owner);
  EXPECT_EQ(analyzer::PullRequestOf("Merge pull request #12 from a/b"), 12);
  EXPECT_EQ(analyzer::PullRequestOf("Fix #3 for good"), 0);
}

}  // namespace

}  // namespace perflab::test
