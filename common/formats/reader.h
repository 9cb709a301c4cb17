// What a result format must provide. To add one, write a file in readers/ and list it here and in
// reader.cc.
#pragma once

#include <span>

#include "absl/strings/string_view.h"
#include "common/formats/collector.h"
#include "common/formats/document.h"

namespace perflab::formats {

struct Reader {
  absl::string_view format;

  // True if the format is always one JSON value, which is then parsed before `read` is called.
  bool is_json;

  bool (*recognises)(const Document& document);

  // Gives the results to `out`, and any fault to the document's Source.
  void (*read)(Document& document, Companions& companions, Collector& out);
};

extern const Reader kAsvReader;
extern const Reader kBenchmarkDotNetCsvReader;
extern const Reader kBenchmarkDotNetReader;
extern const Reader kCatch2Reader;
extern const Reader kCriterionReader;
extern const Reader kGithubActionBenchmarkReader;
extern const Reader kGoReader;
extern const Reader kGoogleBenchmarkReader;
extern const Reader kHyperfineReader;
extern const Reader kJmhReader;
extern const Reader kPlainCsvReader;
extern const Reader kPyperfReader;
extern const Reader kPytestBenchmarkReader;

// In the order in which they are asked to recognise a file.
std::span<const Reader* const> AllReaders();

// Null if there is none.
const Reader* FindReader(absl::string_view format);
const Reader* RecogniseReader(const Document& document);

// True if a file that no reader recognises looks like the start of a JSON result, or a broken one.
bool ResemblesJsonResults(absl::string_view text);

}  // namespace perflab::formats
