#include "common/system/links.h"

#include "tests/support/testing.h"

namespace perflab::system {
namespace {

TEST(Links, RemovingATreeSparesWhatItsLinksPointTo) {
  const test::Scratch scratch;
  scratch.Write("outside/kept", "kept");
  scratch.Write("job/read-only/file", "");
  std::filesystem::create_directory_symlink(scratch / "outside", scratch / "job/folder");
  std::filesystem::create_symlink(scratch / "nowhere", scratch / "job/broken");
  std::filesystem::permissions(scratch / "job/read-only", std::filesystem::perms::owner_read);
  EXPECT_TRUE(IsLink(scratch / "job/folder"));
  EXPECT_TRUE(IsLink(scratch / "job/broken"));
  EXPECT_FALSE(IsLink(scratch / "job"));
  EXPECT_FALSE(IsLink(scratch / "nowhere"));
  test::Must(RemoveTree(scratch / "job"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "job"));
  EXPECT_EQ(test::Contents(scratch / "outside/kept"), "kept");
}

}  // namespace
}  // namespace perflab::system
