#include "agent/workspaces/file_tree.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_replace.h"
#include "common/rpc/secrets.h"
#include "common/system/files.h"
#include "common/system/links.h"

namespace perflab::agent {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kLargestCompared = 1024 * system::kMiB;

TreeEntry EntryOf(const fs::directory_entry& file) {
  std::error_code ignored;
  if (system::IsLink(file.path())) {
    return {.kind = TreeEntry::Kind::kLink, .target = fs::read_symlink(file, ignored).string()};
  }
  const fs::file_status status = file.status(ignored);
  if (fs::is_directory(status)) return {.kind = TreeEntry::Kind::kFolder};
  if (!fs::is_regular_file(status)) return {};
  return {.kind = TreeEntry::Kind::kFile,
          .size = file.file_size(ignored),
          .executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none};
}

void AddEntries(const fs::path& folder, const std::string& prefix, FileTree& tree) {
  std::error_code ignored;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, ignored)) {
    const TreeEntry entry = EntryOf(file);
    const bool is_folder = entry.kind == TreeEntry::Kind::kFolder;
    if (prefix.empty() && !is_folder) continue;
    const std::string path = prefix + file.path().filename().string();
    tree[path] = entry;
    if (is_folder && !IsGitFolder(path)) AddEntries(file.path(), path + "/", tree);
  }
}

}  // namespace

FileTree TreeOf(const fs::path& workspace) {
  FileTree tree;
  AddEntries(workspace, "", tree);
  return tree;
}

bool IsGitFolder(const std::string& path) { return path.ends_with("/.git"); }

bool HaveSameBytes(const fs::path& one, const fs::path& other) {
  const absl::StatusOr<std::string> bytes = system::ReadFile(one, kLargestCompared);
  return bytes.ok() && bytes == system::ReadFile(other, kLargestCompared);
}

bool HaveSameFiles(const fs::path& workspace, const fs::path& other) {
  if (workspace == other) return true;
  const FileTree tree = TreeOf(workspace);
  if (tree != TreeOf(other)) return false;
  return std::ranges::all_of(tree, [&](const auto& listed) {
    const auto& [path, entry] = listed;
    if (entry.kind != TreeEntry::Kind::kFile) return entry.kind != TreeEntry::Kind::kOther;
    const absl::StatusOr<std::string> own = system::ReadFile(workspace / path, kLargestCompared);
    const absl::StatusOr<std::string> theirs = system::ReadFile(other / path, kLargestCompared);
    return own.ok() && theirs.ok() &&
           *own == absl::StrReplaceAll(*theirs, {{other.string(), workspace.string()}});
  });
}

std::string DigestOfPrograms(const fs::path& workspace) {
  static const std::set<fs::path> libraries = {".class", ".dll", ".dylib", ".exe", ".jar", ".so"};
  std::string digests;
  for (const auto& [path, entry] : TreeOf(workspace)) {
    const bool is_program = entry.executable || libraries.contains(fs::path(path).extension());
    if (entry.kind != TreeEntry::Kind::kFile || !is_program) continue;
    const absl::StatusOr<std::string> bytes = system::ReadFile(workspace / path, kLargestCompared);
    if (!bytes.ok()) return "";
    digests += path + rpc::Digest(absl::StrReplaceAll(*bytes, {{workspace.string(), ""}}));
  }
  return digests.empty() ? "" : rpc::Digest(digests);
}

}  // namespace perflab::agent
