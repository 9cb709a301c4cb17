#include "common/system/links.h"

namespace perflab::system {
namespace {

// Folders only: a file needs no permission to be removed, and could be another's, linked.
void MakeRemovable(const std::filesystem::path& root) {
  std::error_code ignored;
  if (IsLink(root) || !std::filesystem::is_directory(root, ignored)) return;
  std::filesystem::permissions(root, std::filesystem::perms::owner_all,
                               std::filesystem::perm_options::add, ignored);
  for (const auto& entry : std::filesystem::directory_iterator(root, ignored)) MakeRemovable(entry);
}

}  // namespace

bool IsLink(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_symlink(path, ignored);
}

std::error_code RemoveWithoutFollowing(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  if (error) {
    MakeRemovable(path);
    std::filesystem::remove_all(path, error);
  }
  return error;
}

}  // namespace perflab::system
