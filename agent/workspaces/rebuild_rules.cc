#include "agent/workspaces/rebuild_rules.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace perflab::agent {
namespace {

std::string ExtensionOf(const std::string& path) {
  return std::filesystem::path(path).extension().string();
}

// What a compiler is given by name, and documents, which a build reads only to ask git about them.
bool IsPlainSource(const std::string& path) {
  static const std::set<std::string> extensions = {
      ".c", ".cc", ".cpp", ".cxx", ".m", ".mm", ".cu", ".go", ".cs", ".fs", ".md", ".rst", ".adoc"};
  return extensions.contains(ExtensionOf(path)) ||
         (ExtensionOf(path) == ".rs" && !path.ends_with("/build.rs"));
}

bool IsHeader(const std::string& path) {
  static const std::set<std::string> extensions = {".h",   ".hh",  ".hpp", ".hxx", ".cuh",
                                                   ".inc", ".inl", ".ipp", ".tcc"};
  return extensions.contains(ExtensionOf(path));
}

// As CMake, Ninja, Automake and `cc -MD` do.
bool TracksHeaders(const v1::BuildRecord& build) {
  return std::ranges::any_of(build.outputs(), [](const std::string& path) {
    return path.ends_with(".d") || path.ends_with(".Po") || path.ends_with(".Plo") ||
           path.ends_with("/.ninja_deps") || path.ends_with("/CMakeFiles");
  });
}

}  // namespace

std::optional<std::string> WhyStartClean(const SourceChanges& changes,
                                         const v1::BuildRecord& earlier) {
  if (!changes.replaced.empty()) return changes.replaced.front() + " was replaced";
  const std::set<std::string> read(earlier.read().begin(), earlier.read().end());
  std::set<std::string> extensions;
  for (const std::string& path : read) extensions.insert(ExtensionOf(path));
  for (const std::string& path : changes.removed) {
    if (read.contains(path)) return path + " was removed";
  }
  for (const std::string& path : changes.added) {
    if (extensions.contains(ExtensionOf(path))) return path + " is new";
  }
  const bool tracks_headers = TracksHeaders(earlier);
  for (const std::string& path : changes.edited) {
    if (read.contains(path) && !IsPlainSource(path) && !(tracks_headers && IsHeader(path)))
      return path + " changed, and the build may not know what depends on it";
  }
  return std::nullopt;
}

}  // namespace perflab::agent
