// BenchmarkDotNet's CSV report: the columns Method, the job's settings, parameters, then statistics
// as text with units. It has no samples.
#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/text/escape.h"
#include "formats/core/platform_names.h"
#include "formats/readers/benchmarkdotnet.h"
#include "formats/readers/reader.h"
#include "formats/syntax/csv_table.h"
#include "formats/syntax/numbers.h"

namespace perflab::formats {
namespace benchmarkdotnet_csv {
namespace {

using Column = CsvTable::Column;

// Tables that hide constant columns have some of these, but not the WarmupCount that ends the rest.
constexpr auto kCommonSettings = std::to_array<absl::string_view>(
    {"Runtime", "Toolchain", "Platform", "Jit", "Server", "Concurrent", "Arguments",
     "NuGetReferences", "EnvironmentVariables", "BuildConfiguration", "LaunchCount",
     "IterationCount", "InvocationCount", "UnrollFactor"});

// Besides hardware counters, whose headings end in "/Op".
constexpr auto kDiagnoserColumns = std::to_array<absl::string_view>(
    {"Code Size", "Completed Work Items", "Lock Contentions", "Exceptions"});

std::optional<CsvHeader> FindHeader(absl::string_view text) {
  return FindCsvHeader(text, {"method", "mean"});
}

// BenchmarkDotNet's kilobyte has 1,024 bytes.
Unit ReportUnit(absl::string_view written) {
  const bool is_multiple = written.size() == 2 && absl::EndsWithIgnoreCase(written, "B");
  return NormaliseUnit(is_multiple ? absl::StrCat(written.substr(0, 1), "iB")
                                   : std::string(written));
}

class ReportReader {
 public:
  ReportReader(const CsvTable& table, absl::string_view type, Source& source, Collector& out)
      : source_(source), table_(table), out_(out), stated_type_(type) {}

  void ReadAll() {
    if (!source_.ok() || table_.row_count() == 0) return;
    if (mean_ < method_) {
      source_.Fail(table_.LocationOf(0),
                   "only their order tells parameters from results, but the columns were moved; "
                   "use the report as it was written");
      return;
    }
    ClassifyColumns();
    absl::flat_hash_map<std::string, int> jobs;
    for (row_ = 0; row_ < table_.row_count(); ++row_) {
      ++jobs[Name()];
      for (const Column column : {mean_, error_, stddev_, median_, allocated_, collections_[0]}) {
        numbers_.Observe(Text(column));
      }
    }
    for (row_ = 0; row_ < table_.row_count() && source_.ok(); ++row_) {
      const std::string name = Name();
      ReadRow(out_.NewBenchmark(table_.LocationOf(row_), name, jobs[name] > 1 ? Job() : ""));
    }
    const Column platform = table_.FindFirst("platform");
    if (platform && !Varies(*platform) && table_.Cell(0, platform) != "AnyCpu") {
      out_.facts().arch = NormaliseArch(table_.Cell(0, platform));
    }
  }

 private:
  absl::string_view Text(Column column) const { return TrimSpaces(table_.Cell(row_, column)); }

  // A parameter may be called Max or Type too, so a column is known by its position as well.
  Column Statistic(absl::string_view name, absl::string_view older_name = "") const {
    const Column column = table_.FindFirst(name, mean_.value_or(0));
    return column || older_name.empty() ? column : Statistic(older_name);
  }

  bool Varies(size_t column) const {
    for (size_t row = 1; row < table_.row_count(); ++row) {
      if (table_.Cell(row, column) != table_.Cell(0, column)) return true;
    }
    return false;
  }

  void ClassifyColumns() {
    const size_t last_setting = table_.FindFirst("warmupcount").value_or(0);
    for (size_t column = 0; column < mean_.value_or(0); ++column) {
      const auto is_called = [&](absl::string_view name) {
        return HeadingMatches(table_.column_names()[column], name);
      };
      const bool is_naming =
          column == namespace_ || column == type_ || column == method_ || column == job_;
      if (is_naming || is_called("categories") || is_called("")) continue;
      const bool is_setting = last_setting > 0 ? column <= last_setting
                                               : std::ranges::any_of(kCommonSettings, is_called);
      if (!is_setting) {
        parameters_.push_back(column);
      } else if (Varies(column)) {
        settings_.push_back(column);
      }
    }
    for (size_t generation = 0; generation < kGenerations.size(); ++generation) {
      collections_[generation] =
          Statistic(absl::StrCat("gen", generation), absl::StrCat("gen", generation, "/1k op"));
    }
    for (size_t column = mean_.value_or(0); column < table_.column_names().size(); ++column) {
      const std::string& heading = table_.column_names()[column];
      if ((absl::EndsWithIgnoreCase(heading, "/op") && column != allocated_) ||
          std::ranges::any_of(kDiagnoserColumns, std::bind_front(HeadingMatches, heading)))
        diagnoser_columns_.push_back(column);
    }
  }

  // "?" marks a parameter that this benchmark does not have.
  std::string Describe(const std::vector<size_t>& columns, absl::string_view between) const {
    std::vector<std::string> parts;
    for (const size_t column : columns) {
      if (Text(column) != "?")
        parts.push_back(absl::StrCat(table_.column_names()[column], between, Text(column)));
    }
    return absl::StrJoin(parts, ", ");
  }

  std::string Name() const {
    std::string name = type_ || stated_type_.empty() ? "" : absl::StrCat(stated_type_, ".");
    for (const Column column : {namespace_, type_}) {
      if (!Text(column).empty()) absl::StrAppend(&name, Text(column), ".");
    }
    const std::string parameters = Describe(parameters_, ": ");
    return absl::StrCat(name, Text(method_), parameters.empty() ? "" : "(" + parameters + ")");
  }

  std::string Job() const {
    const bool named = !Text(job_).empty() && !IsGeneratedJobId(Text(job_)) && job_varies_;
    return named ? std::string(Text(job_)) : Describe(settings_, "=");
  }

  // The cell in the unit `expected`. Empty for the signs that stand for no result.
  std::optional<double> Value(Column column, absl::string_view expected) {
    const absl::string_view cell = Text(column);
    if (cell.empty() || cell == "?" || absl::EqualsIgnoreCase(cell, "NA") || cell == "N/A")
      return std::nullopt;
    if (cell == "-") return 0;
    const Quantity quantity = numbers_.Parse(cell, source_, table_.LocationOf(row_));
    const Unit unit =
        ReportUnit(quantity.unit.empty() ? table_.UnitInHeader(column) : quantity.unit);
    if (unit.name != expected) {
      source_.Fail(table_.LocationOf(row_), "the ", text::Printable(table_.column_names()[*column]),
                   " ", text::Quoted(cell), " has no fitting unit; export the report with units");
    }
    return quantity.value * unit.scale;
  }

  void ReadRow(size_t benchmark) {
    const Location location = table_.LocationOf(row_);
    const Collector::Slot time = out_.MeasureTime(location, benchmark);
    if (Text(mean_).empty()) source_.Fail(location, "the row has no Mean; is the file cut off?");
    const std::optional<double> mean = Value(mean_, kNanoseconds);
    if (!mean) {
      out_.SetOutcome(time, Outcome::kFailed, "");
      return;
    }
    // A Median appears only in some runs of a benchmark, so only means compare like with like.
    out_.SetSummary(location, time,
                    Summary{.centre = *mean,
                            .mean = mean,
                            .median = Value(median_, kNanoseconds),
                            .error = Value(error_, kNanoseconds),
                            .stddev = Value(stddev_, kNanoseconds),
                            .min = Value(min_, kNanoseconds),
                            .max = Value(max_, kNanoseconds)});
    for (const size_t column : diagnoser_columns_) {
      const std::string& heading = table_.column_names()[column];
      const bool is_size = HeadingMatches(heading, "code size");
      if (const std::optional<double> value = Value(column, is_size ? kBytes : "")) {
        out_.AddSummary(location, benchmark, heading,
                        NormaliseUnit(is_size ? kBytes : kCountPerOperation), Summary{*value});
      }
    }
    const std::optional<double> bytes = Value(allocated_, kBytes);
    if (!bytes) return;
    out_.AddSummary(location, benchmark, kAllocated, NormaliseUnit(kBytes), Summary{*bytes});
    for (size_t generation = 0; generation < kGenerations.size(); ++generation) {
      // A column of zeros is left out of the report.
      const std::optional<double> count =
          collections_[generation] ? Value(collections_[generation], "") : 0;
      if (!count) continue;
      out_.AddSummary(location, benchmark, kGenerations[generation], CollectionsUnit(),
                      Summary{*count});
    }
  }

  Source& source_;
  const CsvTable& table_;
  Collector& out_;
  absl::string_view stated_type_;
  NumberStyle numbers_ = NumberStyle::PreferringPoints();
  const Column method_ = table_.FindFirst("method");
  const Column namespace_ = table_.FindFirst("namespace", 0, method_.value_or(0));
  const Column type_ = table_.FindFirst("type", 0, method_.value_or(0));
  const Column job_ = table_.FindFirst("job");
  const Column mean_ = table_.Find("mean");
  const Column error_ = Statistic("error");
  const Column stddev_ = Statistic("stddev");
  const Column median_ = Statistic("median");
  const Column min_ = Statistic("min");
  const Column max_ = Statistic("max");
  const Column allocated_ = Statistic("allocated", "allocated memory/op");
  const bool job_varies_ = job_ && Varies(*job_);
  std::array<Column, kGenerations.size()> collections_;
  std::vector<size_t> diagnoser_columns_;
  std::vector<size_t> parameters_;
  std::vector<size_t> settings_;  // Those that differ between rows.
  size_t row_ = 0;
};

bool Recognises(const Document& document) {
  // Many tables have a method and a mean, but few have one of these as well.
  const auto has = [&](absl::string_view column) {
    return FindCsvHeader(document.text(), {"method", "mean", column}).has_value();
  };
  return document.json().missing() && (has("job") || has("error"));
}

void Read(Document& document, Companions& /*companions*/, Collector& out) {
  if (const std::optional<CsvHeader> header = FindHeader(document.text())) {
    ReadBenchmarkDotNetTable(CsvTable(document.source(), *header), "", document.source(), out);
  } else {
    document.source().Fail(0, "no header with the columns Method and Mean");
  }
}

}  // namespace
}  // namespace benchmarkdotnet_csv

void ReadBenchmarkDotNetTable(const CsvTable& table, absl::string_view type, Source& source,
                              Collector& out) {
  benchmarkdotnet_csv::ReportReader(table, type, source, out).ReadAll();
}

Reader BenchmarkDotNetCsvReader() {
  return {.format = "benchmarkdotnet-csv",
          .recognises = benchmarkdotnet_csv::Recognises,
          .read = benchmarkdotnet_csv::Read,
          .main_format = "benchmarkdotnet"};
}

}  // namespace perflab::formats
