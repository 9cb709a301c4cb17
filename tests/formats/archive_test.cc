#include "common/archive/archive.h"

#include "tests/formats/read_helpers.h"

namespace perflab::formats {
namespace {

namespace fs = std::filesystem;

TEST(Archive, PackedFolderUnpacksToItsFilesWithoutLinks) {
  const test::Scratch scratch;
  const std::string long_name = std::string(150, 'n') + "/r\u00e9sultat.json";
  scratch.Write("a.txt", "");
  scratch.Write(long_name, "two");
  fs::create_symlink("a.txt", scratch / "link");
  const std::string tar = Must(archive::PackFolder(scratch.path(), system::kMiB));
  ASSERT_TRUE(archive::IsArchive(tar));
  const auto files = Must(archive::Unpack({"out", tar}, 3));
  ASSERT_EQ(files.size(), 2U);
  EXPECT_EQ(files[0].path, "out/a.txt");
  EXPECT_EQ(files[1].path, "out/" + long_name);
  EXPECT_EQ(files[1].bytes, "two");
}

TEST(Archive, PackingStopsAtItsLimit) {
  const test::Scratch scratch;
  scratch.Write("a", std::string(600'000, 'x'));
  scratch.Write("b", std::string(600'000, 'x'));
  EXPECT_THAT(ErrorOf(archive::PackFolder(scratch.path(), system::kMiB)),
              HasSubstr("limit of 1 MiB"));
}

TEST(Archive, LoneGzippedFileKeepsItsPath) {
  const auto files =
      Must(archive::Unpack({"d/r.json.gz", Pack(Packing::kGzip, {{"x", "{}"}})}, 10));
  ASSERT_EQ(files.size(), 1U);
  EXPECT_EQ(files[0].path, "d/r.json");
  EXPECT_EQ(files[0].bytes, "{}");
}

TEST(Archive, UnpackingStopsAtItsLimit) {
  for (const Packing packing : {Packing::kGzip, Packing::kZip, Packing::kTarGzip}) {
    const std::string packed = Pack(packing, {{"big", std::string(2 * system::kMiB, 'x')}});
    EXPECT_EQ(ErrorOf(archive::Unpack({"a", packed}, system::kMiB)),
              "a: holds more than the limit of 1 MiB");
  }
}

TEST(Archive, RefusesArchiveThatIsCutOff) {
  for (const Packing packing : {Packing::kGzip, Packing::kZip, Packing::kTarGzip}) {
    const std::string packed = Pack(packing, {{"a", Example("jmh.json")}});
    EXPECT_THAT(ErrorOf(archive::Unpack({"a", packed.substr(0, packed.size() - 40)}, system::kMiB)),
                HasSubstr("cut off"));
  }
  const std::string first_member = Pack(Packing::kTar, {{"a", "1"}, {"b", "2"}}).substr(0, 1024);
  EXPECT_THAT(ErrorOf(archive::Unpack({"a", first_member}, 10)), HasSubstr("cut off"));
}

TEST(Archive, UnpackingRefusesPathThatLeavesTheArchive) {
  EXPECT_THAT(ErrorOf(archive::Unpack({"a", Pack(Packing::kZip, {{"../x", "1"}})}, 10)),
              HasSubstr("outside"));
}

TEST(Archive, ExtractsModesAndLinksEvenBelowALink) {
  const test::Scratch scratch;
  const fs::path tar =
      scratch.Write("t", Pack(Packing::kTarGzip, {{"./bin/run", "#!", AE_IFREG | 04755U},
                                                  {.path = "run", .symlink = "bin/run"},
                                                  {.path = "twin", .hardlink = "bin/run"}}));
  fs::create_directory(scratch / "real");
  fs::create_directory_symlink("real", scratch / "into");
  Must(archive::ExtractTree(tar, scratch / "into"));
  EXPECT_EQ(fs::status(scratch / "real/bin/run").permissions(), static_cast<fs::perms>(0755));
  EXPECT_EQ(fs::read_symlink(scratch / "real/run"), "bin/run");
  EXPECT_EQ(test::Contents(scratch / "real/twin"), "#!");
}

TEST(Archive, NeverWritesOutsideItsFolder) {
  const test::Scratch scratch;
  const std::string victim = scratch.Write("outside/victim", "safe");
  const Member door = {.path = "door", .symlink = "../outside"};
  const std::vector<std::vector<Member>> escapes = {
      {{"../outside/victim", "hit"}},
      {{victim, "hit"}},
      {door, {"door/victim", "hit"}},
      {door, {"door/new", "hit"}},
      {{.path = "twin", .hardlink = "../outside/victim"}, {"twin", "hit"}},
      {door, {.path = "twin", .hardlink = "door/victim"}},
      {{"pipe", "", AE_IFIFO | 0644U}}};
  for (size_t at = 0; at < escapes.size(); ++at) {
    const fs::path into = scratch / absl::StrCat("into", at);
    fs::create_directory(into);
    EXPECT_FALSE(
        archive::ExtractTree(scratch.Write("t", Pack(Packing::kTar, escapes[at])), into).ok())
        << at;
  }
  EXPECT_EQ(test::Contents(victim), "safe");
  EXPECT_EQ(fs::hard_link_count(victim), 1U);
  EXPECT_FALSE(fs::exists(scratch / "outside/new"));
}

}  // namespace
}  // namespace perflab::formats
