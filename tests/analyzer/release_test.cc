#include <nlohmann/json.hpp>
#include <ranges>
#include <sstream>

#include "absl/strings/str_join.h"
#include "analyzer/release/alert_matching.h"
#include "analyzer/release/grouping.h"
#include "analyzer/release/phrases.h"
#include "analyzer/release/render.h"
#include "analyzer/report/benchmark_names.h"
#include "formats/core/platform_names.h"
#include "tests/analyzer/matrix_inputs.h"
#include "tests/support/table.h"

namespace perflab::test {
namespace {

namespace release = analyzer::release;
using release::Section;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// How long each benchmark takes on each platform at the diff, where the base took 100.
using DiffTimes = std::map<std::string, Values>;

// Platforms p0 to p3 are Linux arm64, Windows arm64, Linux x64 and Windows x64.
analyzer::FileResults ReleaseFiles(const DiffTimes& times) {
  analyzer::FileResults files;
  for (size_t at = 0; at < times.begin()->second.size(); ++at) {
    formats::Results base{
        .facts = {.os = at % 2 == 0 ? "linux" : "windows", .arch = at < 2 ? "arm64" : "x64"}};
    formats::Results diff = base;
    for (const auto& [name, own] : times) {
      base.measurements.push_back(Launches(name, Around(100)));
      diff.measurements.push_back(Launches(name, Around(own[at])));
    }
    files.Add(absl::StrCat("p", at), "old", base);
    files.Add(absl::StrCat("p", at), "new", diff);
  }
  return files;
}

v1::Matrix OldAndNew(const analyzer::FileResults& files) {
  return files.Compare({"old", "new"}, Options());
}
v1::Matrix ReleaseMatrix(const DiffTimes& times) { return OldAndNew(ReleaseFiles(times)); }

// "a b: arm64 only" for each group.
std::vector<std::string> GroupsIn(const release::Report& report, Section section) {
  std::vector<std::string> groups;
  for (const release::Group& group : report.GroupsOf(section)) {
    std::set<std::string> names;
    for (const release::Entry& member : group.members)
      names.insert(member.row->subject().benchmark());
    groups.push_back(absl::StrJoin(names, " ") + ": " + release::WhereText(report, group.members));
  }
  return groups;
}

std::string ReleaseText(const v1::Matrix& matrix, output::Style style = output::Style::kPlain) {
  return release::RenderText(release::BuildReport(matrix), {}, style);
}

std::string FirstPageOf(const std::string& text) { return text.substr(0, text.find("Details\n")); }

v1::Cell& AddJudgedCell(v1::Row& row, v1::Verdict verdict, double ratio) {
  v1::Cell& cell = *row.add_cells();
  cell.set_platform(row.cells_size() - 1);
  cell.set_verdict(verdict);
  cell.set_ratio(ratio);
  cell.set_base(100);
  cell.set_diff(100 / ratio);
  return cell;
}

v1::Row& AddTimeRow(v1::Matrix& matrix, const std::string& name) {
  v1::Row& row = *matrix.add_rows();
  row = Proto<v1::Row>(
      "main: true subject { metric: 'time' unit: 'ns' direction: DIRECTION_LOWER_IS_BETTER }");
  row.mutable_subject()->set_benchmark(name);
  return row;
}

// Most benchmarks change somewhere, each in its own way. Every name starts with `prefix`.
v1::Matrix SeededMatrix(int benchmarks, int platforms, const std::string& prefix) {
  auto matrix =
      Proto<v1::Matrix>("base { revision { name: 'old' } } diff { revision { name: 'new' } }");
  *matrix.mutable_options() = Options();
  for (int at = 0; at < platforms; ++at) {
    v1::Platform& platform = *matrix.add_platforms();
    platform.set_machine(absl::StrCat(prefix, at));
    platform.mutable_facts()->set_os(absl::StrCat(prefix.substr(0, 30), at % 5));
    platform.mutable_facts()->set_arch(absl::StrCat("a", at % 4));
    platform.mutable_facts()->set_processor(prefix);
    matrix.add_notes(absl::StrCat(prefix, " differs on ", at));
  }
  std::minstd_rand random(static_cast<unsigned>(benchmarks));
  for (int at = 0; at < benchmarks; ++at) {
    v1::Row& row = AddTimeRow(matrix, absl::StrCat(prefix, at / 10, ".Case", at));
    std::normal_distribution<double> amounts(0.05 * (at % 3 - 1), 0.01 * (1 + at % 7));
    for (int platform = 0; platform < platforms; ++platform) {
      const double amount = amounts(random);
      const v1::Verdict change = amount < 0 ? v1::VERDICT_SLOWER : v1::VERDICT_FASTER;
      AddJudgedCell(row, std::abs(amount) > 0.08 ? change : v1::VERDICT_SAME, std::exp(amount))
          .set_inconclusive(std::abs(amount) > 0.07 && std::abs(amount) <= 0.08);
    }
  }
  return matrix;
}

TEST(Release, BreadthOutranksOneBadCellAndOneBadCellDoesNotSizeALoss) {
  const v1::Matrix matrix = ReleaseMatrix({{"spike", {100, 100, 900, 100}},
                                           {"mild", {110, 110, 110, 800}},
                                           {"broad", {130, 130, 130, 130}},
                                           {"arm", {300, 300, 100, 100}},
                                           {"windows", {100, 150, 100, 150}},
                                           {"steady", {100, 100, 100, 100}}});
  const release::Report report = release::BuildReport(matrix);
  EXPECT_THAT(GroupsIn(report, Section::kLosses),
              ElementsAre("broad: all platforms", "mild: all platforms", "arm: arm64 only",
                          "windows: Windows only"));
  EXPECT_THAT(GroupsIn(report, Section::kOnePlatform), ElementsAre("spike: p2"));
  const std::string page = FirstPageOf(ReleaseText(matrix));
  EXPECT_THAT(page, HasSubstr("6 benchmarks on 4 platforms: 4 slower on several platforms, 0 "
                              "faster on several, 1 changed on one only and 1 the same."));
  EXPECT_THAT(page, ContainsRegex("1 +broad +Slower on 4 of 4 +[+]30% +0.77 +all platforms"));
  EXPECT_THAT(page, HasSubstr("The worst is spike, +800% on p2."));
}

TEST(Release, GroupsByLikeAmountsAndMoreLooselyInAFamily) {
  const v1::Matrix matrix = ReleaseMatrix({{"Uri.Parse", {200, 200, 100, 100}},
                                           {"Uri.Escape", {160, 160, 100, 100}},
                                           {"Uri.Elsewhere", {100, 100, 180, 180}},
                                           {"Uri.Slightly", {110, 110, 100, 100}},
                                           {"Twin", {195, 205, 100, 100}},
                                           {"Stranger", {150, 150, 100, 100}},
                                           {"Lone", {100, 100, 100, 150}},
                                           {"Chance", {100, 100, 100, 149}}});
  const release::Report report = release::BuildReport(matrix);
  EXPECT_THAT(GroupsIn(report, Section::kLosses),
              ElementsAre("Twin Uri.Escape Uri.Parse: arm64 only", "Uri.Elsewhere: x64 only",
                          "Stranger: arm64 only", "Uri.Slightly: arm64 only"));
  EXPECT_THAT(GroupsIn(report, Section::kOnePlatform), ElementsAre("Lone: p3", "Chance: p3"));
  EXPECT_EQ(analyzer::FamilyOf("BM_sort_ints"), "sort");
  EXPECT_EQ(analyzer::FamilyOf("BenchmarkJoin/n=2-8"), "BenchmarkJoin");
}

TEST(Release, AStrayCellDoesNotBlurWhatAGroupHasInCommon) {
  const v1::Matrix matrix = ReleaseMatrix({{"Uri.A", {200, 200, 100, 100}},
                                           {"Uri.B", {200, 200, 110, 100}},
                                           {"Uri.C", {200, 200, 100, 90}}});
  EXPECT_THAT(GroupsIn(release::BuildReport(matrix), Section::kLosses),
              ElementsAre("Uri.A Uri.B Uri.C: all arm64"));
  EXPECT_THAT(FirstPageOf(ReleaseText(matrix)), HasSubstr("Slower on 2-3 of 4 "));
}

TEST(Release, ALossSaysIfMorePlatformsAreUnsureOfIt) {
  v1::Matrix matrix = SeededMatrix(0, 5, "m");
  v1::Row& row = AddTimeRow(matrix, "wild");
  for (int at = 0; at < 5; ++at)
    AddJudgedCell(row, at < 2 ? v1::VERDICT_SLOWER : v1::VERDICT_SAME, 0.9)
        .set_inconclusive(at >= 2);
  EXPECT_THAT(FirstPageOf(ReleaseText(matrix)), HasSubstr("Slower on 2 of 5, unsure on 3"));
}

TEST(Release, TellsBothWaysAndCallsNothingWithALossAnImprovement) {
  const v1::Matrix matrix = ReleaseMatrix({{"mostly", {150, 150, 150, 50}},
                                           {"split", {150, 50, 150, 50}},
                                           {"tainted", {50, 50, 50, 300}},
                                           {"gain", {50, 50, 100, 100}}});
  const release::Report report = release::BuildReport(matrix);
  EXPECT_THAT(GroupsIn(report, Section::kLosses),
              ElementsAre("mostly: p0, p1 and p2; faster on p3"));
  EXPECT_THAT(
      GroupsIn(report, Section::kMixed),
      ElementsAre("split: Linux only; faster on Windows", "tainted: p3; faster on p0, p1 and p2"));
  EXPECT_THAT(GroupsIn(report, Section::kImprovements), ElementsAre("gain: arm64 only"));
  EXPECT_THAT(FirstPageOf(ReleaseText(matrix)), HasSubstr("Slower on 3 of 4, faster on 1"));
  EXPECT_THAT(FirstPageOf(ReleaseText(matrix)), HasSubstr("The worst is tainted, +200% on p3."));
}

TEST(Release, SetsNoiseApartAndSaysOnlyJustWhereTheRestIsSure) {
  analyzer::FileResults files = ReleaseFiles({{"steady", {100, 100, 100, 100}}});
  for (int at = 0; at < 4; ++at) {
    const std::string machine = absl::StrCat("p", at);
    files.Add(machine, "old",
              {.measurements = {Launches("wild", Around(100, 10, 0.5)),
                                Launches("arm", Around(100, 10, at == 3 ? 0.5 : 0.01))}});
    files.Add(
        machine, "new",
        {.measurements = {Launches("wild", Around(110, 10, 0.5)),
                          Launches("arm", Around(at < 2 ? 200 : 100, 10, at == 3 ? 0.5 : 0.01))}});
  }
  const v1::Matrix matrix = OldAndNew(files);
  const release::Report report = release::BuildReport(matrix);
  EXPECT_THAT(GroupsIn(report, Section::kNoisy), ElementsAre("wild: all platforms"));
  EXPECT_THAT(GroupsIn(report, Section::kLosses), ElementsAre("arm: all arm64"));
}

TEST(Release, DropsNoFailureNoChangeOfBenchmarksAndNoPlatform) {
  analyzer::FileResults files = ReleaseFiles({{"steady", {100, 100}}});
  formats::Measurement crash = Launches("crash", {});
  crash.outcome = formats::Outcome::kFailed;
  crash.message = "out of memory";
  files.Add("p0", "old",
            {.measurements = {Launches("crash", Around(1)), Launches("gone", Around(1))}});
  files.Add("p0", "new", {.measurements = {crash, Launches("fresh", Around(1))}});
  files.Add("late", "old", {.measurements = {Launches("steady", Around(100))}});
  const std::string text = ReleaseText(OldAndNew(files));
  for (const char* line :
       {"1 the same and 3 not compared",
        "Nothing was compared on late: never ran on the diff side.",
        "Failed on one platform or more: crash.", "Removed on one platform or more: gone.",
        "Added on one platform or more: fresh."})
    EXPECT_THAT(FirstPageOf(text), HasSubstr(line));
  EXPECT_THAT(text, ContainsRegex("Failed +crash +p0 +failed on the diff side: out of memory"));
}

TEST(Release, OnePlatformHasLossesAndImprovementsWithTheirValues) {
  const std::string text =
      ReleaseText(ReleaseMatrix({{"bad", {150}}, {"worse", {400}}, {"good", {50}}}));
  EXPECT_THAT(text, HasSubstr("3 benchmarks on 1 platform: 2 slower and 1 faster."));
  EXPECT_THAT(
      FirstPageOf(text),
      ContainsRegex("1 +worse +Slower +[+]300% .*2 +bad .*Improvements.*3 +good +Faster +-50%"));
  EXPECT_THAT(text, ContainsRegex("worse [^\n]* 100.0 ns +400.0 ns"));
  EXPECT_THAT(text, Not(HasSubstr("one platform only")));
}

TEST(Release, SizesReadLargerAndAnAllocationCountsThoughTheTimeStayed) {
  const std::string sizes = ReleaseText(
      CompareFiles({Launches("app", {100}, "size", "B")}, {Launches("app", {125}, "size", "B")}));
  EXPECT_THAT(sizes, HasSubstr("1 larger and 0 smaller"));
  EXPECT_THAT(sizes, ContainsRegex("app .size. +Larger +[+]25%"));
  EXPECT_THAT(sizes, Not(ContainsRegex("[Ss]lower|[Ff]aster|speed")));
  EXPECT_THAT(
      ReleaseText(CompareFiles({Launches("b", Around(9)), Launches("b", {0}, "allocated", "B")},
                               {Launches("b", Around(9)), Launches("b", {24}, "allocated", "B")})),
      ContainsRegex("b .allocated. +Larger +0 B to 24 B"));
}

TEST(Release, NamesTheSidesByTheirResultsAndSaysWhereTheyDisagree) {
  analyzer::FileResults files;
  for (const std::string machine : {"a", "b", "c"}) {
    files.Add(machine, "old",
              {.facts = {.runtime = "Go 1.21"},
               .measurements = {Launches("x", Around(1))},
               .revision = machine == "a" ? "0123abc" : "0123abcd"});
    files.Add(machine, "new",
              {.facts = {.runtime = machine == "c" ? "Go 1.23" : "Go 1.22"},
               .measurements = {Launches("x", Around(1))}});
  }
  const std::string text = ReleaseText(OldAndNew(files));
  EXPECT_THAT(text, testing::StartsWith("Release report: Go 1.22 against Go 1.21\n"));
  EXPECT_THAT(text, HasSubstr("Base: Go 1.21, commit 0123abcd, the results named \"old\".\n"));
  EXPECT_THAT(text, HasSubstr("disagree on the runtime: Go 1.22 on 2 platforms and Go 1.23 on c."));
}

release::LinkedAlert AlertOn(int id, const std::string& benchmark, const std::string& more) {
  return {.alert = Proto<v1::Alert>(absl::StrCat(
              "id: ", id, " state: STATE_OPEN finding { movements { subject { benchmark: '",
              benchmark, "' metric: 'time' } machine: 'p0' configuration: 'default' } } ", more)),
          .link = absl::StrCat("https://lab.example/alert?id=", id)};
}

TEST(Release, OneCulpritMakesOneGroupWhateverTheAmounts) {
  const v1::Matrix matrix = ReleaseMatrix({{"a", {900, 900, 900}},
                                           {"b", {120, 120, 100}},
                                           {"c", {300, 100, 300}},
                                           {"d", {900, 900, 900}},
                                           {"e", {100, 150, 150}}});
  const release::Report report = release::BuildReport(
      matrix,
      {.alerts = {
           AlertOn(
               1, "a",
               "kind: KIND_REGRESSION culprit: 'abc' events { text: 'noted: first' } events { "
               "text: 'noted: <b>worth it</b>' } filing { url: 'https://host.example/issues/8' }"),
           AlertOn(2, "b", "kind: KIND_REGRESSION culprit: 'abc'"),
           AlertOn(3, "c", "kind: KIND_REGRESSION duplicate_of: 2"),
           AlertOn(4, "d", "kind: KIND_IMPROVEMENT"), AlertOn(5, "e", "kind: KIND_REGRESSION")}});
  EXPECT_THAT(GroupsIn(report, Section::kLosses),
              ElementsAre("d: all platforms", "a b c: all platforms",
                          "e: Linux x64 and Windows arm64 only"));
  const std::string text = release::RenderText(report, {}, output::Style::kMarkdown);
  EXPECT_THAT(FirstPageOf(text),
              ContainsRegex("a, c, b [^\n]*.1, open, and 2 more..https://lab.example/alert.id=1. . "
                            ".8..https://host.example/issues/8. . abc +. &lt;b&gt;worth it"));
  EXPECT_THAT(text, HasSubstr("alert?id=3"));
  EXPECT_THAT(text, Not(ContainsRegex("id=[45]")));
}

TEST(Release, AnAlertLiesBetweenOnlyIfItsChangeSurelyDoes) {
  const auto lies = [](const std::string& text) {
    return release::LiesBetween(Proto<v1::Alert>(text), {.base = "2", .ids = {"3", "4", "5"}});
  };
  EXPECT_TRUE(lies("finding { range { base: '2' first: '3' last: '5' } }"));
  EXPECT_FALSE(lies("finding { range { base: '1' first: '2' last: '2' } }"));
  EXPECT_FALSE(lies("finding { range { base: '1' first: '2' last: '3' } }"));
  EXPECT_FALSE(lies("finding { range { base: '4' first: '5' last: '6' } }"));
  EXPECT_TRUE(lies("finding { range { base: '4' first: '5' last: '6' } } culprit: '5'"));
  EXPECT_FALSE(lies("state: STATE_WITHDRAWN culprit: '3'"));
  EXPECT_FALSE(lies("state: STATE_RECOVERED culprit: '3' finding { fix { last: '4' } }"));
  EXPECT_TRUE(lies("state: STATE_RECOVERED culprit: '3' finding { fix { last: '6' } }"));
}

TEST(Release, UsersTextStaysText) {
  const v1::Matrix matrix = ReleaseMatrix({{"<img src=x>|[a](b) @ann #1", {200, 200}}});
  EXPECT_THAT(ReleaseText(matrix, output::Style::kMarkdown),
              Not(ContainsRegex("<img|@ann| #1|[^\\][[]a")));
  EXPECT_THAT(ReleaseText(matrix, output::Style::kHtml),
              testing::AllOf(HasSubstr("&lt;img"), Not(HasSubstr("<img"))));
}

TEST(Release, AHugeMatrixHasOnePageAndMarkdownThatFitsAnIssue) {
  const v1::Matrix matrix = SeededMatrix(5000, 31, "Suite");
  const release::Report report = release::BuildReport(matrix);
  const std::string markdown = release::RenderText(report, {}, output::Style::kMarkdown);
  EXPECT_LE(markdown.size(), 65'536);
  EXPECT_GT(markdown.size(), 40'000);
  EXPECT_LE(std::ranges::count(FirstPageOf(markdown), '\n'), 70);
  EXPECT_THAT(
      markdown,
      ContainsRegex("Left out to fit a GitHub issue: [0-9]+ of [0-9]+. [^\n]*--format html"));
  const std::string html = release::RenderText(report, {}, output::Style::kHtml);
  size_t members = 0;
  for (const release::Group& group : report.groups | std::views::join)
    members += group.members.size();
  EXPECT_EQ(members + report.counts.same, 5000);
  EXPECT_GT(std::ranges::count(html, '\n'), members);
  EXPECT_THAT(html, Not(HasSubstr("Left out")));
}

TEST(Release, MarkdownFitsHoweverMuchEscapingItsNamesNeed) {
  const std::string mentions(900, '@');
  const v1::Matrix matrix = SeededMatrix(300, 10, mentions);
  release::Report report = release::BuildReport(matrix);
  report.alerts.push_back({.alert = Proto<v1::Alert>(absl::StrCat(
                               "state: STATE_DEFERRED milestone: '", mentions, "' culprit: '",
                               mentions, "' events { text: 'noted: ", mentions,
                               "' } filing { url: 'https://h/", mentions.substr(0, 280), "' }")),
                           .link = "https://" + std::string(280, 'h'),
                           .culprit_link = "https://" + std::string(280, 'h')});
  for (release::Group& group : report.groups | std::views::join) group.alerts = {0};
  const std::string markdown =
      release::RenderText(report, {.full_names = true}, output::Style::kMarkdown);
  EXPECT_LE(markdown.size(), 65'536);
  EXPECT_THAT(markdown, HasSubstr("Left out to fit a GitHub issue"));
}

TEST(Release, RecordsHaveEveryCellInTheReportsOrder) {
  const v1::Matrix matrix =
      ReleaseMatrix({{"spike", {900, 100}}, {"broad", {120, 120}}, {"steady", {100, 100}}});
  std::ostringstream out;
  release::WriteRecords(release::BuildReport(matrix),
                        {.out = &out, .format = output::Format::kJson});
  const auto rows = nlohmann::json::parse(out.str());
  ASSERT_EQ(rows.size(), 6);
  EXPECT_EQ(rows[0]["group_name"], "broad");
  EXPECT_EQ(rows[1]["section"], "losses");
  EXPECT_EQ(rows[2]["section"], "one_platform");
  EXPECT_EQ(rows[2]["group"], 2);
  EXPECT_EQ(rows[4]["benchmark"], "steady");
  EXPECT_TRUE(rows[4]["group"].is_null());
}

TEST(Release, TellsAPublishedLossOn31PlatformsWithItsTable) {
  SKIP_WITHOUT_REAL_DATA();
  v1::Matrix matrix = SeededMatrix(0, 0, "");
  v1::Row& row = AddTimeRow(matrix, "PerfLabTests.StackWalk.Walk");
  for (TableRow& line : SimpleTable(RealData() / "seed-figures/stackwalk-matrix.csv")) {
    AddJudgedCell(
        row,
        Proto<v1::Cell>("verdict: VERDICT_" + absl::AsciiStrToUpper(line["verdict"])).verdict(),
        std::stod(line["ratio"]));
    v1::Platform& platform = *matrix.add_platforms();
    platform.set_machine(absl::StrCat("m", matrix.platforms_size()));
    platform.mutable_facts()->set_arch(formats::NormaliseArch(line["arch"]));
    platform.mutable_facts()->set_os(formats::NormaliseOs(line["os"]));
    platform.mutable_facts()->set_os_version(line["os"]);
    platform.mutable_facts()->set_processor(line["cpu"]);
  }
  const std::string text = ReleaseText(matrix);
  EXPECT_THAT(
      FirstPageOf(text),
      ContainsRegex(
          "Walk +Slower on 9 of 31, faster on 1 .* 5 of 7 arm64 and 4 of 18 x64; faster on m7"));
  EXPECT_THAT(text, ContainsRegex("Slower +0.51 [^\n]* Windows 10 +Arm64 +Microsoft SQ1 3.0 GHz"));
}

}  // namespace
}  // namespace perflab::test
