// What harnesses leave in their folders beside results, told by path. Paths have forward slashes.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace perflab::formats {

constexpr absl::string_view kCriterionSamples = "sample.json";
constexpr absl::string_view kCriterionIdentity = "benchmark.json";
constexpr absl::string_view kAsvIndex = "benchmarks.json";

absl::string_view FileNameOf(absl::string_view path);

// The normal form of `relative`, taken from the folder that holds `path`.
std::string PathBeside(absl::string_view path, absl::string_view relative);

// `name` without .zip, .tar, .tgz or .tar.gz.
absl::string_view WithoutArchiveEnding(absl::string_view name);
bool HasArchiveEnding(absl::string_view name);

// `path` without the ending of a BenchmarkDotNet Markdown report. Empty for any other file.
absl::string_view MarkdownReportStem(absl::string_view path);

// False for a folder such as .git, which is never entered.
bool FolderMayHoldResults(absl::string_view name);

// False for pages, pictures, programs and harnesses' side files, which are never loaded. `path` is
// relative to the folder or archive that the user named.
bool FileMayHoldResults(absl::string_view path);

// True for a file that may hold results, but is not worth a warning if it does not.
bool MayPassOverSilently(absl::string_view path);

bool IsCompanionName(absl::string_view path);

// Where the companions of a file with these bytes would be, relative to its folder.
std::vector<std::string> CompanionPaths(absl::string_view path, absl::string_view bytes);

}  // namespace perflab::formats
