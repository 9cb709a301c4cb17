// Lists and compares the files of workspaces. No link is followed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace perflab::agent {

struct TreeEntry {
  enum class Kind : uint8_t { kFile, kFolder, kLink, kOther };

  bool operator==(const TreeEntry&) const = default;

  Kind kind = Kind::kOther;
  uint64_t size = 0;
  bool executable = false;
  std::string target;  // Of a link.
};

// By path with forward slashes, so a folder comes before what is in it.
using FileTree = std::map<std::string, TreeEntry>;

// A workspace's folders and all that they hold. The agent's own files beside them are left out.
// Of a .git folder, only the name is listed.
FileTree TreeOf(const std::filesystem::path& workspace);

bool IsGitFolder(const std::string& path);

// False if either cannot be read.
bool HaveSameBytes(const std::filesystem::path& one, const std::filesystem::path& other);

// True if they differ in nothing but their .git folders and mentions of their own paths.
bool HaveSameFiles(const std::filesystem::path& workspace, const std::filesystem::path& other);

// Of the files that can be run or loaded, without mentions of the workspace's path. Empty if there
// are none, or one cannot be read.
std::string DigestOfPrograms(const std::filesystem::path& workspace);

}  // namespace perflab::agent
