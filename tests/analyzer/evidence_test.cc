#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "analyzer/evidence/collect.h"
#include "analyzer/evidence/listing.h"
#include "analyzer/evidence/managed.h"
#include "analyzer/evidence/profile.h"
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

std::string CallgrindFile(int in_work) {
  return absl::StrCat("events: Ir\nob=/usr/bin/b\nfn=main\n0 100\ncfn=malloc\ncalls=3 0\n0 9999\n",
                      "+1 50\nfn=_Z4Workv\n0 ", in_work, "\ntotals: 1\n");
}

// Answers every inspection with the same files.
class FileLab : public analyzer::Laboratory {
 public:
  absl::StatusOr<const analyzer::Outcome*> Run(v1::Experiment::Aim /*aim*/,
                                               const v1::RunRequest& /*request*/,
                                               int /*repeat*/) override {
    return &outcome;
  }
  absl::StatusOr<std::vector<v1::Revision>> LineTo(
      const std::string& /*last*/, std::span<const std::string> /*known*/) override {
    return std::vector<v1::Revision>();
  }

  v1::Evidence Collect() {
    const analyzer::Reading series{Proto<v1::Movement>("subject { benchmark: 'b' unit: 'ns' }")};
    return Must(analyzer::CollectEvidence({{}, series, 0.5, outcome}, *this));
  }

  analyzer::Outcome outcome;
};

TEST(Evidence, NamesTheFunctionThatGrewOrElseLayout) {
  FileLab lab;
  lab.outcome.files = {{"base/callgrind/callgrind.out.7", CallgrindFile(850)},
                       {"diff/callgrind/callgrind.out.9", CallgrindFile(1850)}};
  const v1::Evidence grew = lab.Collect();
  EXPECT_EQ(grew.instructions().ShortDebugString(),
            R"(name: "instructions a launch, by Callgrind" base: 1000 diff: 2000)");
  ASSERT_EQ(grew.functions_size(), 1);
  EXPECT_EQ(grew.functions(0).name(), "Work()");
  EXPECT_EQ(grew.allocations(0).base(), 3);
  EXPECT_TRUE(grew.notes().empty());

  lab.outcome.files["diff/callgrind/callgrind.out.9"] = CallgrindFile(851);
  EXPECT_THAT(lab.Collect().notes(),
              testing::ElementsAre(testing::HasSubstr("layout or hardware")));
}

TEST(Evidence, HardwareCountersComeFirstWhereThereAreAny) {
  const auto counters = [](const std::string& count) {
    return count + ",,instructions:u,1510056,100.00,,\n1.51,msec,task-clock,1510056,100.00,,\n";
  };
  EXPECT_FALSE(analyzer::ParseCounters(counters("<not supported>")));
  FileLab lab;
  lab.outcome.files = {
      {"base/counters/counters.csv", counters("5000")},
      {"diff/counters/counters.csv", counters("9000")},
      {"base/callgrind/error.txt", "valgrind exited with status 127\nnot found\n"}};
  const v1::Evidence evidence = lab.Collect();
  EXPECT_EQ(evidence.instructions().ShortDebugString(),
            R"(name: "instructions a launch, by hardware counters" base: 5000 diff: 9000)");
  EXPECT_THAT(
      evidence.notes(),
      testing::ElementsAre("There is no profile: valgrind exited with status 127: not found"));
}

TEST(Evidence, CountsOfTwoKindsOfCoreAreWeighedByTheirTimeInAnyLocale) {
  for (const std::string mark : {".", ","}) {
    const auto counters = analyzer::ParseCounters(absl::StrReplaceAll(
        "8000;;cpu_core/instructions:u/;750;75.00;;\n4000;;cpu_atom/instructions:u/;250;25.00;;\n"
        "1.50;msec;task-clock;1000;100.00;0.9;CPUs utilized\n",
        {{".", mark}}));
    ASSERT_TRUE(counters);
    EXPECT_EQ(counters->instructions, 7000);
    EXPECT_EQ(counters->cpu_ns, 1.5e6);
  }
  EXPECT_EQ(analyzer::ParseCounters("8000;;cpu_core/instructions:u/;9;50.00;;\n"
                                    "<not counted>;;cpu_atom/instructions:u/;0;0.00;;\n"
                                    "1.50;msec;task-clock;9;100.00;;\n")
                ->instructions,
            8000);
}

TEST(Evidence, SaysHowToAllowCountersThatTheKernelRefuses) {
  FileLab lab;
  lab.outcome.files = {{"base/counters/error.txt",
                        "perf exited with status 255\nperf_event_paranoid setting is 4:\nmore\n"}};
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
                  "System.String.Equals": {"self": %d, "total": %d, "framework": true},
                  "App.Text..ctor": {"self": %d, "total": %d, "framework": false}},
            "b2": {"App.Else.Where": {"self": 9999, "total": 9999}}})",
        find, find + equals, equals, equals, other, other);
  };
  FileLab lab;
  lab.outcome.readings = {{Proto<v1::Movement>(
      "subject { benchmark: 'b' metric: 'time' unit: 'ns' } before: 100 after: 200")}};
  lab.outcome.files = {{"base/eventpipe/profile.json", profile(100, 400, 500)},
                       {"diff/eventpipe/profile.json", profile(50, 690, 260)},
                       {"base/jit/jit-1.txt", JitListing("Tier1", "mov eax, 1")},
                       {"diff/jit/jit-2.txt", JitListing("Tier1", "mov eax, 2")},
                       {"diff/jit/output/log.txt", "; not code\nat all\n"}};
  const v1::Evidence evidence = lab.Collect();
  ASSERT_EQ(evidence.functions_size(), 2);
  EXPECT_EQ(evidence.functions(0).name(), "System.String.Equals");
  EXPECT_NEAR(evidence.functions(0).base(), 40, 1e-9);
  EXPECT_NEAR(evidence.functions(0).diff(), 138, 1e-9);
  EXPECT_EQ(evidence.functions(1).name(), "App.Text.Find, with what it calls");
  EXPECT_THAT(evidence.notes(), testing::ElementsAre(testing::EndsWith("there: App.Text.Small.")));
  ASSERT_EQ(evidence.code_size(), 1);
  EXPECT_THAT(evidence.code(0).lines(), testing::Contains("+mov eax, 2"));

  const auto base = analyzer::ManagedProfile::Parse(profile(100, 400, 500), "b: Job");
  const auto diff = analyzer::ManagedProfile::Parse(profile(300, 400, 300), "b");
  EXPECT_THAT(analyzer::MethodsToList(*base, *diff, false),
              testing::UnorderedElementsAre("App.Text:Small", "App.Text:Find", "App.Text:.ctor"));
  EXPECT_EQ(analyzer::MethodsToList(*base, *diff, true).back(), "System.String:Equals");
  for (const char* bad : {"", "[]", R"({"b": 1})", R"({"b": {"f": []}})", R"({"c": {}})"})
    EXPECT_FALSE(analyzer::ManagedProfile::Parse(bad, "b")) << bad;
}

}  // namespace

}  // namespace perflab::test
