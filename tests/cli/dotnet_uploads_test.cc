#include "cli/result_files/dotnet_uploads.h"

#include "tests/formats/dotnet_examples.h"

namespace perflab::cli {
namespace {

using formats::FullReport;
using formats::Member;
using formats::MonthlyArchive;
using formats::Pack;
using formats::Packing;
using test::ErrorOf;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

// "MACHINE SIDE NANOSECONDS" for each file. A zip and a folder of `members` must agree.
absl::StatusOr<std::set<std::string>> Uploaded(const std::vector<Member>& members,
                                               const UploadQuery& query) {
  const test::Scratch scratch;
  scratch.Write("all.zip", Pack(Packing::kZip, members));
  for (const Member& member : members) scratch.Write("all/" + member.path, member.bytes);
  std::map<std::string, std::set<std::string>> found;
  for (const char* input : {"all", "all.zip"}) {
    ASSIGN_OR_RETURN(const std::vector<UploadedFile> files, ReadUploads(scratch / input, query));
    for (const UploadedFile& file : files) {
      const double first = file.results.measurements[0].launches[0][0];
      EXPECT_TRUE(
          found[input].insert(absl::StrCat(file.machine, " ", file.side, " ", first)).second);
    }
  }
  EXPECT_EQ(found["all"], found["all.zip"]);
  return found["all"];
}

Member PackedByHand(const std::string& path, const formats::DotNetRun& run) {
  return {path, Pack(Packing::kZip, {{"results/" + run.type + ".full.json", FullReport(run)}})};
}

TEST(Uploads, PairByDeviceAndFactsWhateverTheTimeOfEachRun) {
  EXPECT_THAT(
      test::Must(Uploaded({MonthlyArchive("", "2022-03-01-10-00-pi-net6.0", {1}),
                           MonthlyArchive("", "x64-2022-04-20-11-30-Pi-net7.0", {2}),
                           MonthlyArchive("", "x64-2022-04-21-11-30-pi-net7.0-rc1", {3}),
                           MonthlyArchive("", "x86-2022-04-22-11-30-pi-net6.0", {4, "A", "X86"}),
                           MonthlyArchive("", "x64-2022-04-23-11-30-nuc-net7.0", {5}),
                           MonthlyArchive("", "arm64-2022-04-24-11-30-net6.0", {6, "A", "Arm64"}),
                           MonthlyArchive("", "arm64-2022-04-25-11-30-net7.0", {7, "A", "Arm64"})},
                          {.versions = {"net6", "net7.0"}})),
      UnorderedElementsAre("pi-x64 0 1", "pi-x64 1 2", "pi-x86 0 4", "nuc 1 5", "arm64 0 6",
                           "arm64 1 7"));
}

TEST(Uploads, OneUploadersArchivesPairUnderAnyNames) {
  EXPECT_THAT(
      test::Must(Uploaded({MonthlyArchive("Runs/net6.0/ann/", "x64-2022-03-01-10-00-net6.0", {1}),
                           PackedByHand("Runs/net7.0-rc1/ann/first.zip", {2}),
                           PackedByHand("Runs/net7.0-rc1/ann/rest.zip", {3, "App.Other"}),
                           PackedByHand("Runs/net7.0-rc1/bob/net60.zip", {4}),
                           PackedByHand("Runs/net7.0-rc1/bob/new.zip", {5}),
                           {"Runs/net7.0-rc1/bob/notes.zip", Pack(Packing::kZip, {{"a.txt", "b"}})},
                           {"Runs/README.txt", "Upload here."}},
                          {.versions = {"net6.0", "rc1"}})),
      UnorderedElementsAre("ann 0 1", "ann 1 2", "ann 1 3", "bob 0 4", "bob 1 5"));
}

TEST(Uploads, TwoNamesForOneBenchmarkOnOneSideAreTwoMachines) {
  EXPECT_THAT(
      test::Must(Uploaded({PackedByHand("net6.0/ann/avx-net6.0.zip", {1}),
                           PackedByHand("net6.0/ann/sse-net6.0.zip", {2}),
                           PackedByHand("net7.0/ann/sse-net7.0.zip", {3})},
                          {.versions = {"net6.0", "net7.0"}})),
      UnorderedElementsAre("ann-avx-results 0 1", "ann-sse-results 0 2", "ann-sse-results 1 3"));
}

TEST(Uploads, ARepeatedRunAddsALaunchButResultsComparerKeepsTheNewestHarnesssLast) {
  const std::string ann = "net7.0/ann/";
  const std::vector<Member> members = {
      MonthlyArchive("net6.0/ann/", "x64-2022-03-01-10-00-net6.0", {1}),
      MonthlyArchive(ann, "x64-2022-03-01-10-00-net6.0", {1}),
      MonthlyArchive(ann, "x64-2022-03-02-10-00-net7.0", {.nanoseconds = 2, .harness = "0.13.10"}),
      MonthlyArchive(ann, "x64-2022-03-03-10-00-net7.0", {.nanoseconds = 3, .harness = "0.13.10"}),
      MonthlyArchive(ann, "x64-2022-03-04-10-00-net7.0", {4})};
  EXPECT_THAT(test::Must(Uploaded(members, {.versions = {"net6.0", "net7.0"}})),
              UnorderedElementsAre("ann 0 1", "ann 1 2", "ann 1 3", "ann 1 4"));
  EXPECT_THAT(
      test::Must(Uploaded(members, {.versions = {"net6.0", "net7.0"}, .newest_only = true})),
      UnorderedElementsAre("ann 0 1", "ann 1 3"));
}

TEST(Uploads, SayWhyNothingCanBeCompared) {
  const std::vector<Member> members = {
      MonthlyArchive("", "x64-2022-03-01-10-00-pi-net6.0", {}),
      MonthlyArchive("", "x64-2022-03-02-10-00-nuc-net7.0-preview3", {}),
      MonthlyArchive("", "x64-2022-03-03-10-00-nuc-nativeaot7.0-preview3", {}),
      {"x64-2022-03-04-10-00-pi-net8.0.tar.gz", "\x1f\x8b cut off"}};
  const auto against = [&](const std::string& diff) {
    return ErrorOf(Uploaded(members, {.versions = {"net6.0", diff}}));
  };
  EXPECT_THAT(against("net7.0"),
              HasSubstr("its paths name nativeaot7.0-preview3, net6.0, net7.0-preview3, net8.0"));
  EXPECT_THAT(against("preview3"), HasSubstr("may mean nativeaot7.0-preview3 or net7.0-preview3"));
  EXPECT_THAT(against("net7.0-preview3"), HasSubstr("no machine with two of the versions"));
  EXPECT_THAT(against("net8.0"), HasSubstr("net8.0.tar.gz: the archive is cut off or damaged"));
}

TEST(Uploads, FoldersThatPairByNameStillDo) {
  const auto by_machine = [](const std::vector<Member>& members) {
    const test::Scratch scratch;
    std::set<std::string> names;
    for (const Member& member : members) {
      scratch.Write(member.path, member.bytes);
      names.insert(member.path.substr(0, member.path.find('/')));
    }
    const std::vector<std::string> texts = {"net6.0", "net7.0"};
    return NeedsPairingByMachine(scratch.path(), PairEntries(names, texts), texts);
  };
  EXPECT_FALSE(by_machine({{"m1-net6.0/a.csv"}, {"m1-net7.0/a.csv"}}));
  EXPECT_FALSE(by_machine({{"net6.0/run/a.json"}, {"net7.0/run/a.zip"}}));
  EXPECT_TRUE(by_machine({{"net6.0/ann/a.zip"}, {"net6.0/bob/a.zip"}, {"net7.0/ann/a.zip"}}));
  EXPECT_TRUE(
      by_machine({{"x64-2022-03-01-10-00-net6.0.tar.gz"}, {"x64-2022-03-02-10-00-net7.0.tar.gz"}}));
}

}  // namespace
}  // namespace perflab::cli
