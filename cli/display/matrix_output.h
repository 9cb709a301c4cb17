#pragma once

#include <functional>
#include <span>

#include "analyzer/release/release_report.h"
#include "analyzer/report/matrix_tables.h"
#include "cli/command_line/console.h"
#include "cli/command_line/direction_flags.h"

namespace perflab::cli {

bool HasAnyRow(std::span<const v1::Matrix> matrices);

// The flags that `run`, `matrix` and `compare` share, and the output that follows from them.
class MatrixOutput {
 public:
  Flags flags();

  // For the commands that choose among results which are already there.
  Flags filter_flags();

  // For the command that calls ShowReport if report() is true.
  Flags report_flags();

  // Checks the flags. It must succeed before the rest is used.
  absl::Status Prepare();

  // For matrices of that many arms in all.
  v1::MatrixOptions OptionsFor(size_t arms) const;
  const output::Destination& destination() const { return destination_; }
  const std::string& csv_file() const { return csv_file_; }
  bool is_gate() const { return fail_on_regression_ || fail_on_inconclusive_; }
  bool join() const { return join_; }
  bool report() const { return report_; }

  // Prints matrices that share a base. It is an error if all are empty.
  absl::Status Show(const std::vector<v1::Matrix>& matrices) const;

  // Prints the release report of a matrix that has a base.
  absl::Status ShowReport(const v1::Matrix& matrix,
                          analyzer::release::AlertsAndNotes from_lab) const;

  // What is known of failures beyond the matrices' cells.
  enum class Failures : uint8_t { kUnknown, kAllowed, kTooMany };

  // Gives the exit status. For a gate, it prints the last line, which says why.
  int ExitStatus(const std::vector<v1::Matrix>& matrices,
                 Failures failures = Failures::kUnknown) const;

 private:
  output::Page NewPage() const;
  v1::Matrix KeepTop(v1::Matrix matrix) const;
  void Print(const std::vector<v1::Matrix>& matrices, bool joined) const;

  absl::Status NoResultsError() const;
  absl::Status CheckForReport() const;
  absl::Status CheckRows(std::span<const v1::Matrix> matrices) const;
  absl::Status WriteCsvFile(const std::function<void(output::Destination)>& write) const;

  FormatFlag format_;
  std::string threshold_;
  std::string noise_ = "0.3ns";
  std::string launch_spread_ = "10%";
  DirectionFlags directions_;
  std::string compat_;
  std::string csv_file_;
  std::string selector_;
  std::vector<std::string> filters_;
  std::vector<std::string> metrics_;
  std::vector<std::string> machines_;
  uint64_t top_ = 0;
  bool stats_ = false;
  bool join_ = false;
  bool report_ = false;
  bool fail_on_regression_ = false;
  bool fail_on_inconclusive_ = false;
  analyzer::TableOptions tables_;

  output::Destination destination_;
  v1::MatrixOptions options_;
};

}  // namespace perflab::cli
