#pragma once

#include "analyzer/report/tables.h"
#include "cli/parts/console.h"

namespace perflab::cli {

// The flags that `run`, `matrix` and `compare` share, and the output that follows from them.
class Presenter {
 public:
  Flags flags();

  // For the commands that choose among results which are already there.
  Flags filter_flags();

  // Checks the flags. It must succeed before the rest is used.
  absl::Status Prepare();

  // For matrices of that many arms in all.
  v1::MatrixOptions OptionsFor(size_t arms) const;
  const output::Destination& destination() const { return destination_; }
  const std::string& csv_file() const { return csv_file_; }
  bool is_gate() const { return fail_on_regression_; }
  bool join() const { return join_; }

  // Prints matrices that share a base, and gives the exit status. It is an error if all are empty.
  absl::StatusOr<int> Present(const std::vector<v1::Matrix>& matrices) const;

 private:
  v1::Matrix Top(v1::Matrix matrix) const;
  void Print(const std::vector<v1::Matrix>& matrices, bool joined) const;
  void WriteCells(const v1::Matrix& matrix, output::Page& page) const;
  absl::Status NothingToShow() const;

  FormatFlag format_;
  std::string threshold_ = "5%";
  std::string noise_ = "0.3ns";
  std::string compat_;
  std::string csv_file_;
  std::string selector_;
  std::vector<std::string> filters_;
  std::vector<std::string> metrics_;
  std::vector<std::string> machines_;
  uint64_t top_ = 0;
  bool stats_ = false;
  bool join_ = false;
  bool fail_on_regression_ = false;
  analyzer::TableOptions tables_;

  output::Destination destination_;
  v1::MatrixOptions options_;
};

}  // namespace perflab::cli
