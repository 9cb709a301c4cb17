#include "analyzer/html/matrix_downloads.h"

#include <sstream>

#include "analyzer/report/cell_records.h"
#include "analyzer/report/top_benchmarks.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kBenchmarksInMarkdown = 50;

}  // namespace

std::string MarkdownOf(const v1::Matrix& matrix) {
  std::ostringstream text;
  output::Page page(text, output::Style::kMarkdown);
  WriteWorstBenchmarks(matrix, kBenchmarksInMarkdown, page);
  return text.str();
}

std::string CsvOf(const v1::Matrix& matrix) {
  std::ostringstream text;
  WriteRecords({&matrix, 1}, /*moments=*/false, {.out = &text, .format = output::Format::kCsv});
  return text.str();
}

}  // namespace perflab::analyzer
