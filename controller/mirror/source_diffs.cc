#include "controller/mirror/source_diffs.h"

#include <set>
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "controller/planning/suite_plan.h"

namespace perflab::controller {
namespace {

constexpr int kMostNames = 64;
constexpr size_t kMostOtherFiles = 20;
constexpr size_t kMostDiffBytes = size_t{2} << 20U;
constexpr uint64_t kLargestSource = uint64_t{1} << 20U;
constexpr int kDeepestSubmodule = 8;

using Blobs = std::map<std::string, std::array<std::string, 2>>;  // By path, for both commits.

// A submodule that the repository lacks is left out.
void ListBlobs(const git::Git& git, const std::string& commit, const std::string& prefix,
               size_t side, int depth, Blobs& blobs) {
  const std::string listed = git.Run({"ls-tree", "-r", "-z", commit}).value_or("");
  for (const absl::string_view entry : absl::StrSplit(listed, '\0', absl::SkipEmpty())) {
    const size_t tab = entry.find('\t');
    const std::vector<std::string> words = absl::StrSplit(entry.substr(0, tab), ' ');
    if (words.size() != 3) continue;
    const std::string path = absl::StrCat(prefix, entry.substr(tab + 1));
    if (words[1] == "blob") blobs[path].at(side) = words[2];
    if (words[1] == "commit" && depth < kDeepestSubmodule)
      ListBlobs(git, words[2], path + "/", side, depth + 1, blobs);
  }
}

// An absolute path is the project's only in a workspace. A relative one may start above the
// project's root, as Go's with -trimpath do, or below it, as Java's do.
const std::string* PathOf(const std::string& written, const Blobs& blobs) {
  std::string name =
      std::filesystem::path(absl::StrReplaceAll(written, {{"\\", "/"}})).lexically_normal();
  while (name.starts_with("../")) name.erase(0, 3);
  const bool is_absolute = name.starts_with('/') || name.find(":/") == 1;
  for (size_t start = 0; start < name.size();
       start = std::min(name.find('/', start), name.size()) + 1) {
    const auto is_after = [&](const char* folder) {
      return name.substr(0, start).ends_with(absl::StrCat("/", folder, "/"));
    };
    if (is_absolute && !is_after(kCommandFolder) && !is_after(kProductFolder)) continue;
    if (const auto found = blobs.find(name.substr(start)); found != blobs.end())
      return &found->first;
  }
  const auto found = std::ranges::find_if(
      blobs, [end = "/" + name](const auto& entry) { return entry.first.ends_with(end); });
  return found == blobs.end() ? nullptr : &found->first;
}

// Empty for a file that is large, not text, or not here.
std::string HunksOf(const git::Git& git, const std::array<std::string, 2>& blobs, bool whole) {
  for (const std::string& blob : blobs) {
    uint64_t size = 0;
    if (!blob.empty() &&
        (!absl::SimpleAtoi(git.Run({"cat-file", "-s", blob}).value_or(""), &size) ||
         size > kLargestSource))
      return "";
  }
  const auto& [before, after] = blobs;
  if (before.empty() || after.empty() || before == after) {
    const std::string text = git.Run({"cat-file", "blob", std::max(before, after)}).value_or("");
    if (text.find('\0') != std::string::npos) return "";
    std::string start = "\n ";  // Of each line.
    if (before.empty()) {
      start = "\n+";
    } else if (after.empty()) {
      start = "\n-";
    }
    return absl::StrCat("@@ -1 +1 @@", start, absl::StrReplaceAll(text, {{"\n", start}}));
  }
  const std::string diff =
      git.Run({"-c", "diff.suppressBlankEmpty=false", "diff", "--no-color", "--no-ext-diff",
               "--no-textconv", whole ? "-U1000000" : "-U3", before, after})
          .value_or("");
  const size_t first = diff.find("\n@@");
  return first == std::string::npos ? "" : diff.substr(first + 1);
}

}  // namespace

absl::StatusOr<v1::SourceDiffs> DiffSources(const git::Git& git,
                                            const v1::DiffSourcesRequest& request) {
  if (request.names_size() > kMostNames) return BadInput("ask for at most ", kMostNames, " files");
  v1::SourceDiffs diffs;
  const std::array commits = {request.base(), request.diff()};
  if (!std::ranges::all_of(commits,
                           [&](auto& id) { return git::IsFullHash(id) && git.FindCommit(id); }))
    return diffs;
  Blobs blobs;
  for (size_t side = 0; side < commits.size(); ++side)
    ListBlobs(git, commits[side], "", side, 0, blobs);
  std::map<std::string, v1::SourceDiffs::File*> added;
  size_t bytes = 0;
  const auto add = [&](const std::string& path, bool whole) {
    v1::SourceDiffs::File*& file = added[path];
    if (file != nullptr) return file;
    file = diffs.add_files();
    file->set_path(text::ValidUtf8(path));
    const std::string hunks = text::ValidUtf8(HunksOf(git, blobs[path], whole));
    if (bytes + hunks.size() <= kMostDiffBytes) file->set_hunks(hunks);
    bytes += file->hunks().size();
    return file;
  };
  for (const std::string& name : request.names()) {
    if (const std::string* path = PathOf(name, blobs)) add(*path, /*whole=*/true)->add_names(name);
  }
  const size_t named = added.size();
  for (const auto& [path, both] : blobs) {
    if (both[0] == both[1]) continue;
    diffs.set_changed(diffs.changed() + 1);
    if (added.size() < named + kMostOtherFiles) add(path, /*whole=*/false);
  }
  return diffs;
}

}  // namespace perflab::controller
