#include "formats/core/path_rules.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace perflab::formats {
namespace {

// In these lists, each word has a space on both sides.
constexpr absl::string_view kToolFolders = " .git .hg .svn __MACOSX __pycache__ node_modules ";
constexpr absl::string_view kSideFiles =
    " .ds_store .gitattributes .gitignore .gitkeep cachedir.tag desktop.ini thumbs.db "
    "estimates.json tukey.json machine.json ";
constexpr absl::string_view kOtherExtensions =
    " html htm css js md markdown asciidoc rst pdf svg png jpg jpeg gif ico woff woff2 ttf "
    "r py pyc sh cbor etl nettrace jfr prof pprof exe dll pdb so dylib a o class jar nupkg whl ";

bool ListContains(absl::string_view list, absl::string_view word) {
  return !absl::StrContains(word, ' ') && absl::StrContains(list, absl::StrCat(" ", word, " "));
}

}  // namespace

absl::string_view FileNameOf(absl::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string PathBeside(absl::string_view path, absl::string_view relative) {
  path.remove_suffix(FileNameOf(path).size());
  return std::filesystem::path(absl::StrCat(path, relative)).lexically_normal().generic_string();
}

absl::string_view WithoutArchiveEnding(absl::string_view name) {
  for (const absl::string_view ending : {".zip", ".tar", ".tgz", ".tar.gz"}) {
    if (absl::EndsWithIgnoreCase(name, ending)) return name.substr(0, name.size() - ending.size());
  }
  return name;
}

bool HasArchiveEnding(absl::string_view name) { return WithoutArchiveEnding(name) != name; }

absl::string_view MarkdownReportStem(absl::string_view path) {
  for (const absl::string_view ending :
       {"-report-github.md", "-report-default.md", "-report-console.md"}) {
    if (absl::ConsumeSuffix(&path, ending)) return path;
  }
  return "";
}

bool FolderMayHoldResults(absl::string_view name) { return !ListContains(kToolFolders, name); }

bool FileMayHoldResults(absl::string_view path) {
  const std::vector<absl::string_view> parts = absl::StrSplit(path, '/');
  const std::string name = absl::AsciiStrToLower(parts.back());
  const size_t dot = name.rfind('.');
  return std::ranges::all_of(parts, FolderMayHoldResults) && !absl::StartsWith(name, "._") &&
         !ListContains(kSideFiles, name) &&
         (dot == std::string::npos || !MarkdownReportStem(parts.back()).empty() ||
          !ListContains(kOtherExtensions, name.substr(dot + 1)));
}

bool MayPassOverSilently(absl::string_view path) {
  const absl::string_view name = FileNameOf(path);
  return absl::EndsWithIgnoreCase(name, ".log") || absl::EndsWith(name, "-measurements.csv") ||
         absl::EndsWith(name, ".speedscope.json") || name == "raw.csv" ||
         !MarkdownReportStem(name).empty() || IsCompanionName(path);
}

bool IsCompanionName(absl::string_view path) {
  return FileNameOf(path) == kCriterionIdentity || FileNameOf(path) == kAsvIndex;
}

std::vector<std::string> CompanionPaths(absl::string_view path, absl::string_view bytes) {
  if (FileNameOf(path) == kCriterionSamples) return {std::string(kCriterionIdentity)};
  // asv's own layout is results/benchmarks.json beside results/<machine>/<commit>.json.
  constexpr size_t kEdgeBytes = size_t{64} << 10U;
  const absl::string_view tail = bytes.substr(bytes.size() - std::min(bytes.size(), kEdgeBytes));
  for (const absl::string_view edge : {bytes.substr(0, kEdgeBytes), tail}) {
    if (absl::StrContains(edge, "\"commit_hash\"")) {
      return {std::string(kAsvIndex), absl::StrCat("../", kAsvIndex)};
    }
  }
  return {};
}

}  // namespace perflab::formats
