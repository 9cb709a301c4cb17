// What a result format must provide. To add one, write a file in readers/ and list it here and in
// reader.cc.
#pragma once

#include <span>
#include <vector>

#include "absl/strings/string_view.h"
#include "formats/core/collector.h"
#include "formats/core/document.h"

namespace perflab::formats {

struct Reader {
  absl::string_view format;

  // True if the format is always one JSON value, which is then parsed before `read` is called.
  bool is_json;

  bool (*recognises)(const Document& document);

  // Gives the results to `out`, and any fault to the document's Source.
  void (*read)(Document& document, Companions& companions, Collector& out);

  // For a harness's other outputs, the format of its fullest.
  absl::string_view fuller;

  // True for a console's output, which may share a log with other harnesses'.
  bool is_console = false;

  bool Takes(const Document& document) const;
  absl::string_view harness() const { return fuller.empty() ? format : fuller; }
};

Reader AndroidXReader();
Reader AsvReader();
Reader BencherReader();
Reader BenchmarkDotNetCsvReader();
Reader BenchmarkDotNetMarkdownReader();
Reader BenchmarkDotNetReader();
Reader Catch2ConsoleReader();
Reader Catch2Reader();
Reader CriterionConsoleReader();
Reader CriterionReader();
Reader DotNetPerfLabReader();
Reader GithubActionBenchmarkReader();
Reader GoReader();
Reader GoogleBenchmarkConsoleReader();
Reader GoogleBenchmarkCsvReader();
Reader GoogleBenchmarkReader();
Reader HyperfineCsvReader();
Reader HyperfineReader();
Reader JmhCsvReader();
Reader JmhReader();
Reader JmhTextReader();
Reader K6ConsoleReader();
Reader K6Reader();
Reader LibtestReader();
Reader MitataConsoleReader();
Reader MitataReader();
Reader PlainCsvReader();
Reader PyperfReader();
Reader PytestBenchmarkReader();
Reader TinybenchConsoleReader();
Reader TinybenchReader();
Reader VitestConsoleReader();
Reader VitestReader();
Reader WrkReader();

// In the order in which they are asked to recognise a file. A harness's fuller outputs come first.
std::span<const Reader> AllReaders();

// Null if there is none.
const Reader* FindReader(absl::string_view format);
const Reader* RecogniseReader(const Document& document);

// A result within a file: one JSON value, or what a reader finds in all of the text.
struct Part {
  const Reader* reader;
  absl::string_view json;
};

// One for most files. A log may hold several runs and harnesses; if JSON in it is broken, the error
// says where.
absl::StatusOr<std::vector<Part>> FindParts(Document& document);

// True if a file that no reader recognises looks like the start of a JSON result, or a broken one.
bool ResemblesJsonResults(absl::string_view text);

}  // namespace perflab::formats
