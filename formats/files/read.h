// Turns result files of any known harness into measurements. No I/O, except in LoadPaths.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/archive/archive.h"
#include "formats/core/result.h"

namespace perflab::formats {

// The most that one read takes in, after archives are expanded.
constexpr uint64_t kMaxInputBytes = uint64_t{512} << 20U;

struct Input {
  archive::File file;
  // False for a file found in a folder or archive, which is passed over with a warning if it is
  // of no known format. A file that the user named must hold results.
  bool named_by_user = true;

  enum class Role : uint8_t {
    kCandidate,
    kCompanion,  // Loaded only because it may explain a file beside it.
    kNotLoaded,    // A large file whose start shows no results. Its bytes were not loaded.
  };
  Role role = Role::kCandidate;
};

// Loads files, and the files under folders, in order of path. Archives stay packed. With
// `any_text`, as for a pattern, no file is foreign.
absl::StatusOr<std::vector<Input>> LoadPaths(std::span<const std::filesystem::path> paths,
                                             bool any_text = false);

// Replaces each archive with its members, at any depth up to the limit.
absl::StatusOr<std::vector<Input>> ExpandArchives(std::vector<Input> inputs);

struct ResultFile {
  Results results;
  // The unpacked bytes that the results came from: the file itself, then any companion that was
  // needed to read it.
  std::vector<archive::File> raw;
};

struct ResultSet {
  std::vector<ResultFile> files;      // Never empty, and each has a measurement.
  std::vector<std::string> warnings;  // Each names its file and place.
};

// Reads every input, expanding archives. `format` is one of FormatNames(), or empty to recognise
// each file by its content. Files that give one benchmark's metric different units or directions
// are an error. Every error is InvalidArgument and names the file, place and cause.
absl::StatusOr<ResultSet> Read(std::vector<Input> inputs, absl::string_view format = "");

std::vector<std::string> FormatNames();

// The format of whatever is read by a user's regular expression.
constexpr absl::string_view kPatternFormat = "pattern";

// OK if there is neither that format nor a pattern, or if the pattern is sound.
absl::Status CheckPattern(absl::string_view format, const std::string& pattern);

// The measurements of all its files, in the format of the first.
Results MergedResults(const ResultSet& reading);

}  // namespace perflab::formats
