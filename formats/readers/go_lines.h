// The kinds of line in the output of `go test`.
#pragma once

#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "formats/core/units.h"
#include "formats/readers/common_fields.h"
#include "formats/syntax/source.h"

namespace perflab::formats::go {

using Words = std::span<const absl::string_view>;

struct Line {
  Location location;
  Words words;      // Never empty. They are views into the text, without colour codes.
  bool unfinished;  // The text ends here, with no line break.
};

// Visits the lines that are not blank, until `visit` returns false.
void ForEachLine(absl::string_view text, absl::FunctionRef<bool(const Line&)> visit);

// "Benchmark", then anything but a lower-case letter.
bool IsBenchmarkName(absl::string_view word);

// A count of iterations, then pairs of a number and a unit.
bool IsResult(Words words);

// True if the words hold a time for each operation, whatever else is wrong with them.
bool LooksLikeResult(Words words);

// The position of the name in "--- FAIL: BenchmarkX" or "--- SKIP: BenchmarkX", else the size.
size_t FindVerdict(Words words);

// True for what b.Log, b.Skip and b.Fatal print, which starts like "sort_test.go:12:".
bool IsLogged(Words words);

// "PASS" or "FAIL" alone, or "ok" or "FAIL" with a package and more.
bool IsEndOfProcess(Words words);

// The metric of a value that has this unit.
MetricAndUnit MetricOf(absl::string_view written);

// The "-8" that ends a name unless GOMAXPROCS is 1.
absl::string_view ProcessorSuffix(absl::string_view name);

}  // namespace perflab::formats::go
