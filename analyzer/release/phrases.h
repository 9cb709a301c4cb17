// A report's parts in words, for its first page, its details and its records. None is longer than
// a line, whatever the names in it.
#pragma once

#include <span>

#include "analyzer/release/release_report.h"

namespace perflab::analyzer::release {

using Entries = std::span<const Entry>;

std::string TitleOf(const Report& report);

// "Losses".
std::string HeadingOf(Section section);

// "a, b and 3 more".
std::string NameListText(std::span<const std::string> names);

// The same for benchmarks, with "Perf_Uri.* (12)" for a family if they are too long to list.
std::string BenchmarkListText(Entries entries);

// "slower", "larger", or "slower or larger".
std::string VerdictText(Entries entries, v1::Verdict verdict);

// "Slower on 4 of 6, faster on 1".
output::Text ResultSummary(const Report& report, Entries entries);

// The typical change in the value, where it went this way: "+27%".
std::string ChangeText(Entries entries, v1::Verdict verdict);

// The lowest and the highest ratio, where it went this way: "0.78-0.89".
std::string RangeText(Entries entries, v1::Verdict verdict);

// "Linux only; faster on Windows only".
std::string WhereText(const Report& report, Entries entries);
std::string WhereText(const Report& report, const UncomparedCells& uncompared_cells);

std::string PlatformText(const Report& report, uint32_t platform);

// "7, deferred to 9.0", and the like. Each is empty if the alert has none.
output::Text AlertText(const LinkedAlert& linked);
output::Text IssueText(const LinkedAlert& linked);
output::Text CulpritText(const LinkedAlert& linked);

// `text`, with its end cut off past `longest` bytes.
std::string ElideEnd(const std::string& text, size_t longest);

}  // namespace perflab::analyzer::release
