#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "analyzer/evidence/assembly_listing.h"
#include "analyzer/evidence/collect.h"
#include "analyzer/evidence/dotnet_profile.h"
#include "analyzer/evidence/function_renames.h"
#include "analyzer/evidence/instruction_costs.h"
#include "analyzer/evidence/line_diff.h"
#include "analyzer/report/collapsed_stacks.h"
#include "analyzer/report/evidence_report.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

std::vector<std::string> ChangedLines(const std::string& base, const std::string& diff) {
  std::vector<std::string> changed;
  for (const v1::CodeDiff& code :
       analyzer::DiffListings(analyzer::ParseListing(base), analyzer::ParseListing(diff))) {
    std::ranges::copy_if(code.lines(), std::back_inserter(changed),
                         [](const std::string& line) { return line[0] == '-' || line[0] == '+'; });
  }
  return changed;
}

TEST(Listings, TwoRunsOfAJitAreTheSameCodeAndAChangedInstructionIsShown) {
  SKIP_WITHOUT_REAL_DATA();
  const std::string base = Contents(RealData() / "seed-figures/uri-ctor-base.asm");
  const std::string diff = Contents(RealData() / "seed-figures/uri-ctor-diff.asm");
  ASSERT_NE(base, diff);
  EXPECT_EQ(analyzer::ParseListing(base).size(), 2);
  EXPECT_THAT(ChangedLines(base, diff), testing::IsEmpty());
  EXPECT_THAT(ChangedLines(base, absl::StrReplaceAll(diff, {{"\n", "\r\n"}})), testing::IsEmpty());
  EXPECT_THAT(ChangedLines(base, absl::StrReplaceAll(diff, {{"r9d,1", "r9d,2"}})),
              testing::ElementsAre("-mov r9d,1", "+mov r9d,2"));
  EXPECT_THAT(ChangedLines(base, absl::StrReplaceAll(diff, {{"200000000000", "400000000000"}})),
              testing::ElementsAre("-mov rcx,200000000000", "+mov rcx,400000000000"));
}

TEST(Listings, ObjdumpsAddressesAndPaddingDoNotCountButAJumpsTargetDoes) {
  const std::string base =
      "0000000000001100 <_Z1fv>:\n"
      "    1100:\tlea    0x2f00(%rip),%rdi        # 4007 <text+0x7>\n"
      "    1107:\tcall   1030 <puts@plt>\n"
      "    110c:\tjne    1100 <_Z1fv>\n"
      "    110e:\tret\n";
  const std::string moved =
      "0000000000002200 <_Z1fv>:\n"
      "    2200:\t48 8d 3d 00 1f 00 00 \tlea    0x1f00(%rip),%rdi        # 4107 <text+0x107>\n"
      "    2207:\t0f 1f 00             \tnopl   (%rax)\n"
      "    220a:\te8 00 00 00 00       \tcall   1040 <puts@plt>\n"
      "    220f:\t75 ef                \tjne    2200 <_Z1fv>\n"
      "    2211:\tc3                   \tret\n";
  EXPECT_THAT(analyzer::ParseListing(base).at(0).lines,
              testing::ElementsAre("L0:", "lea ADDRESS(%rip),%rdi # text", "call puts@plt",
                                   "jne L0", "ret"));
  EXPECT_EQ(analyzer::ParseListing(base).at(0).name, "f()");
  EXPECT_THAT(ChangedLines(base, moved), testing::IsEmpty());
  EXPECT_THAT(
      ChangedLines(base, absl::StrReplaceAll(base, {{"1100 <_Z1fv>\n", "1107 <_Z1fv+0x7>\n"}})),
      testing::Not(testing::IsEmpty()));
  EXPECT_TRUE(analyzer::ParseListing("a.out:     file format elf64-x86-64\n").empty());
}

// `costs` are of Work, for the events Ir, D1mr, DLmr, Bcm and sysTime.
std::string CallgrindFile(const std::string& costs, int mallocs = 30000) {
  return absl::StrCat(
      "positions: instr line\nevents: Ir D1mr DLmr Bcm sysTime\n",
      "ob=/b\nfl=/src/a.c\nfn=main\n0x10 2 1000000\ncfn=_Z4Workv\ncalls=1 0x20 5\n0x14 3 ", costs,
      "\nfn=_Z4Workv\n0x20 6 ", costs, "\ncob=/lib/libc.so.6\ncfn=malloc\ncalls=", mallocs,
      " 0x90 0\n0x24 7 ", mallocs * 50, "\nob=/lib/libc.so.6\nfn=malloc\n0x90 0 ", mallocs * 50,
      "\n");
}

// Answers every inspection with the same files.
class FileLab : public analyzer::ExperimentRunner {
 public:
  absl::StatusOr<const analyzer::ExperimentResult*> Run(v1::Experiment::Aim /*aim*/,
                                                        const v1::RunRequest& /*request*/,
                                                        int /*repeat*/) override {
    return &outcome;
  }
  absl::StatusOr<v1::Commits> LineTo(const std::string& /*last*/,
                                     std::span<const std::string> /*known*/) override {
    return v1::Commits();
  }
  absl::StatusOr<v1::SourceDiffs> DiffSources(const v1::DiffSourcesRequest& /*request*/) override {
    return Proto<v1::SourceDiffs>(
        R"(files { path: "a.c" names: "/src/a.c" hunks: "@@ -6,2 +6,2 @@\n-old\n+new\n same" })");
  }

  // Of a timed command that went from 3 ms to 3 ms / `ratio`.
  v1::Evidence Collect(double ratio = 0.5) {
    outcome.series_results = {
        {Proto<v1::Movement>("subject { benchmark: 'b' metric: 'time' unit: 'ns' } before: 3e6"),
         {"s"}}};
    analyzer::SeriesResult& series = outcome.series_results.front();
    series.series.set_after(3e6 / ratio);
    series.cell.set_ratio(ratio);
    series.cell.set_verdict(ratio < 1 ? v1::VERDICT_SLOWER : v1::VERDICT_FASTER);
    const auto request =
        Proto<v1::RunRequest>("arms {} arms {} config { suites { name: 's' format: 'command' } }");
    return Must(analyzer::CollectEvidence({request, series, outcome}, *this));
  }

  analyzer::ExperimentResult outcome;
};

TEST(Evidence, NamesTheKindOfCauseWithItsFunctionAndLine) {
  FileLab lab;
  for (const auto& [diff, words] : std::map<std::string, std::string>{
           {CallgrindFile("17500000"), "more work in Work(), at a.c:6."},
           {CallgrindFile("7500000", 200000), "more allocation in Work(), at a.c:7."},
           {CallgrindFile("8000000 90000 90000"), "more cache misses in Work(), at a.c:6."},
           {CallgrindFile("7500000 0 0 600000"), "more branch misses in Work(), at a.c:6."},
           {CallgrindFile("7500000 0 0 0 2900000"), "more waiting in Work(), at a.c:6."},
           {CallgrindFile("7500000"), "layout."}}) {
    lab.outcome.files = {{"base/callgrind/callgrind.out.7", CallgrindFile("7500000")},
                         {"diff/callgrind/callgrind.out.9", diff}};
    const v1::Evidence evidence = lab.Collect();
    EXPECT_EQ(evidence.summary(), "b takes 2.0 times as long, most likely from " + words);
    EXPECT_EQ(evidence.has_accounted(), words != "layout.");
    EXPECT_GT(evidence.has_accounted() ? evidence.accounted() : 1, 0.8) << words;
  }
}

TEST(Evidence, AFunctionHasTheCostOfTheLibrariesThatItCallsAndAGainIsTold) {
  FileLab lab;
  lab.outcome.files = {{"base/callgrind/callgrind.out.7", CallgrindFile("17500000")},
                       {"diff/callgrind/callgrind.out.9", CallgrindFile("7500000")}};
  const v1::Evidence evidence = lab.Collect(2);
  EXPECT_THAT(evidence.summary(),
              testing::StartsWith("b takes 50% less time, most likely from less work in Work()"));
  EXPECT_EQ(evidence.instructions().ShortDebugString(),
            R"(name: "instructions a launch, by Callgrind" base: 20000000 diff: 10000000)");
  ASSERT_EQ(evidence.functions_size(), 1);
  EXPECT_EQ(evidence.functions(0).ShortDebugString(),
            R"x(name: "Work()" base: 19000000 diff: 9000000)x");
  EXPECT_EQ(evidence.allocations(0).base(), 30000);
  EXPECT_EQ(analyzer::CollapsedStacks(evidence.calls(), /*of_diff=*/true),
            "main 1000000000\nmain;Work() 7500000000\nmain;Work();malloc 1500000000\n");
}

TEST(Evidence, AFunctionThatOnlyMovedKeepsItsBaseline) {
  const auto profile = [](const std::vector<std::string>& functions) {
    profiles::Profile made;
    for (const std::string& function : functions) made.stacks[{function}];
    return made;
  };
  const auto followed = [&](const std::vector<std::string>& before,
                            const std::vector<std::string>& after) {
    profiles::Profile base = profile(before);
    analyzer::ApplyFunctionRenames(base, profile(after));
    std::vector<std::string> names;
    names.reserve(base.stacks.size());
    for (const auto& [stack, costs] : base.stacks) names.push_back(stack.front());
    return names;
  };
  using testing::UnorderedElementsAre;
  EXPECT_THAT(followed({"all.Regex.parse", "all.trim"}, {"core.Regex.parse", "util.trim"}),
              UnorderedElementsAre("core.Regex.parse", "util.trim"));
  EXPECT_THAT(followed({"a::v9::f(int)", "a::v9::f(char)"},
                       {"a::v10::f(int) [clone .isra.0]", "a::v10::f(char)"}),
              UnorderedElementsAre("a::v10::f(int) [clone .isra.0]", "a::v10::f(char)"));
  EXPECT_THAT(followed({"Map::Find()"}, {"List::Find()"}), UnorderedElementsAre("Map::Find()"));
}

TEST(Evidence, TheHottestChangeInALongListingComesFirst) {
  analyzer::BySide<analyzer::Routine> code;
  analyzer::BySide<profiles::Profile> counted;
  for (size_t side = 0; side < 2; ++side) {
    for (uint64_t at = 1; at <= 900; ++at) {
      const bool is_loop = at > 800 && at < 804;
      code[side].lines.push_back(absl::StrCat(is_loop || at % 9 == 0 ? side : 7, " op ", at));
      code[side].addresses.push_back(at);
      counted[side].executed[{"f", "", 0, at}] =
          is_loop ? 1000.0 * static_cast<double>(side + 1) : 1;
    }
  }
  const v1::CodeDiff diff = analyzer::HottestChanges("f", code, {counted.data(), &counted[1]}, 1);
  const std::vector<std::string> first(diff.lines().begin(), diff.lines().begin() + 12);
  EXPECT_THAT(first, testing::IsSupersetOf({"-0 op 802", "+1 op 802"}));
  EXPECT_EQ(std::ranges::max(diff.executed()), 2000);
}

TEST(Evidence, HardwareCountersComeFirstWhereThereAreAny) {
  const auto counters = [](const std::string& count) {
    return count + ",,instructions:u,1510056,100.00,,\n1.51,msec,task-clock,1510056,100.00,,\n";
  };
  FileLab lab;
  lab.outcome.files = {
      {"base/counters/counters.csv", counters("5000")},
      {"diff/counters/counters.csv", counters("9000")},
      {"base/callgrind/error.txt", "valgrind exited with status 127\nnot found\n"}};
  const v1::Evidence evidence = lab.Collect();
  EXPECT_EQ(evidence.instructions().ShortDebugString(),
            R"(name: "instructions a launch, by hardware counters" base: 5000 diff: 9000)");
  EXPECT_EQ(evidence.cause(), v1::Evidence::CAUSE_WORK);
  EXPECT_THAT(evidence.notes(),
              testing::Contains(
                  "There is no profile by Callgrind: valgrind exited with status 127: not found"));
}

TEST(Evidence, SaysHowToAllowCountersThatTheKernelRefuses) {
  FileLab lab;
  lab.outcome.files = {
      {"base/counters/no-counters.txt", "Error:\nperf_event_paranoid setting is 4:\nmore\n"}};
  EXPECT_THAT(lab.Collect().notes(),
              testing::ElementsAre(testing::HasSubstr("kernel.perf_event_paranoid=2")));
}

std::string JitListing(const std::string& tier, const std::string& code) {
  return absl::StrCat("; Assembly listing for method App.Text:Find(int):bool (", tier, ")\n",
                      tier == "Tier0" ? "; compiling with minopt\n" : "; optimized code\n",
                      "\nG_M000_IG01:        ;; offset=0x0000\n       ", code,
                      "\n \n; Total bytes of code 4\n");
}

TEST(Listings, OfAJitsTiersOnlyTheLastOptimisedOneCounts) {
  const std::string base = JitListing("Tier0", "push rbp") + JitListing("Tier1-OSR", "nop") +
                           JitListing("Tier1", "mov eax, 1");
  EXPECT_EQ(analyzer::ParseListing(base).at(0).name, "App.Text:Find(int):bool");
  EXPECT_THAT(ChangedLines(base, JitListing("FullOpts", "mov eax, 2")),
              testing::ElementsAre("-mov eax, 1", "+mov eax, 2"));
  EXPECT_TRUE(analyzer::ParseListing(JitListing("Tier0", "ret")).empty());
}

TEST(Evidence, NamesTheManagedMethodsThatGrewByMoreThanChance) {
  const auto profile = [](int find, int equals, int other) {
    return absl::StrFormat(
        R"({"b": {"App.Text.Find": {"self": %d, "total": %d, "inlined": ["App.Text.Small"]},
                  "System.String.Equals": {"self": %d, "total": %d, "framework": true,
                                           "callers": {"App.Text.Find": %d}},
                  "App.Text..ctor": {"self": %d, "total": %d, "framework": false}},
            "b2": {"App.Else.Where": {"self": 9999, "total": 9999}}})",
        find, find + equals, equals, equals, equals, other, other);
  };
  FileLab lab;
  lab.outcome.files = {{"base/eventpipe/profile.json", profile(100, 400, 500)},
                       {"diff/eventpipe/profile.json", profile(50, 690, 260)},
                       {"base/jit/jit-1.txt", JitListing("Tier1", "mov eax, 1")},
                       {"diff/jit/jit-2.txt", JitListing("Tier1", "mov eax, 2")},
                       {"diff/jit/output/log.txt", "; not code\nat all\n"}};
  const v1::Evidence evidence = lab.Collect();
  ASSERT_EQ(evidence.functions_size(), 1);
  EXPECT_EQ(evidence.functions(0).name(), "App.Text.Find");
  EXPECT_NEAR(evidence.functions(0).base(), 1.5e6, 1e-3);
  EXPECT_NEAR(evidence.functions(0).diff(), 4.44e6, 1e-3);
  EXPECT_NEAR(evidence.accounted(), 0.98, 1e-9);
  EXPECT_EQ(evidence.library_functions(0).name(), "System.String.Equals");
  EXPECT_THAT(evidence.notes(), testing::Contains(testing::EndsWith("there: App.Text.Small.")));
  ASSERT_EQ(evidence.code_size(), 1);
  EXPECT_THAT(evidence.code(0).lines(), testing::Contains("+mov eax, 2"));

  const auto base = analyzer::DotnetProfile::Parse(profile(100, 400, 500), "b: Job");
  const auto diff = analyzer::DotnetProfile::Parse(profile(300, 400, 300), "b");
  EXPECT_THAT(analyzer::MethodsToList(*base, *diff, false),
              testing::UnorderedElementsAre("App.Text:Small", "App.Text:Find", "App.Text:.ctor"));
  EXPECT_EQ(analyzer::MethodsToList(*base, *diff, true).back(), "System.String:Equals");
  for (const char* bad : {"", "[]", R"({"b": 1})", R"({"b": {"f": []}})", R"({"c": {}})"})
    EXPECT_FALSE(analyzer::DotnetProfile::Parse(bad, "b")) << bad;
}

TEST(Diff, GivesHunksWithThreeLinesOfContext) {
  const auto lines = [](const std::string& letters) {
    std::vector<std::string> all;
    for (const char letter : letters) all.emplace_back(1, letter);
    return all;
  };
  EXPECT_THAT(analyzer::UnifiedDiff(lines("abcdefghijkl"), lines("aXcdefghijklm")),
              testing::ElementsAre("@@ -1,5 +1,5 @@", " a", "-b", "+X", " c", " d", " e",
                                   "@@ -10,3 +10,4 @@", " j", " k", " l", "+m"));
  EXPECT_THAT(analyzer::UnifiedDiff(lines("ab"), lines("ab")), testing::IsEmpty());
}

}  // namespace

}  // namespace perflab::test
