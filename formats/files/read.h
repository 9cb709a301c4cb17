// Turns result files of any known format into measurements. No I/O.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/archive/archive.h"
#include "formats/core/input.h"
#include "formats/core/read_limits.h"
#include "formats/core/result.h"
#include "formats/readers/pattern.h"

namespace perflab::formats {

struct ResultFile {
  Results results;
  // The unpacked bytes that the results came from: the file itself, then any companion that was
  // needed to read it.
  std::vector<archive::File> raw;
};

struct ResultSet {
  // Each has a measurement. There is at least one, unless ReadOptions::may_be_empty is set.
  std::vector<ResultFile> files;
  std::vector<std::string> warnings;  // Each names its file and line.
};

struct ReadOptions {
  // The caller keeps the files apart, so they may be of several .NET versions and machines.
  bool allow_mixed_platforms = false;
  // It is no error if inputs that the user did not name hold no results.
  bool may_be_empty = false;
  // If set, every file is read by this expression, as docs/reference/formats.md says.
  std::string pattern;
};

// Reads every input, expanding archives. `format` is one of FormatNames(), or empty to recognise
// each file by its content. Files that give one benchmark's metric different units or directions
// are an error. Every error is InvalidArgument and names the file, line and cause.
absl::StatusOr<ResultSet> Read(std::vector<Input> inputs, absl::string_view format = "",
                               const ReadOptions& options = {});

// Of all readers, sorted.
std::vector<std::string> FormatNames();

// The measurements of all its files, in the format of the first.
Results MergedResults(const ResultSet& result_set);

}  // namespace perflab::formats
