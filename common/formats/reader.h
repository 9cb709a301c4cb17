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

Reader AsvReader();
Reader BenchmarkDotNetCsvReader();
Reader BenchmarkDotNetReader();
Reader Catch2Reader();
Reader CriterionReader();
Reader DotNetPerfLabReader();
Reader GithubActionBenchmarkReader();
Reader GoReader();
Reader GoogleBenchmarkReader();
Reader HyperfineReader();
Reader JmhReader();
Reader PlainCsvReader();
Reader PyperfReader();
Reader PytestBenchmarkReader();

// In the order in which they are asked to recognise a file.
std::span<const Reader> AllReaders();

// Null if there is none.
const Reader* FindReader(absl::string_view format);
const Reader* RecogniseReader(const Document& document);

// True if a file that no reader recognises looks like the start of a JSON result, or a broken one.
bool ResemblesJsonResults(absl::string_view text);

}  // namespace perflab::formats
