#include "absl/strings/str_replace.h"
#include "analyzer/evidence/collect.h"
#include "analyzer/evidence/listing.h"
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

}  // namespace

}  // namespace perflab::test
