#pragma once

#include <map>
#include <set>
#include <string>

#include "absl/time/time.h"
#include "perflab/v1/run.pb.h"

namespace perflab::cli {

// What a job is doing, or how it ended: "12 of 80 launches, 40s left".
std::string JobStatusText(const v1::Job& job);

// Shows a run's jobs, and the changes that they have found, on standard error: redrawn in place on
// a terminal, else as occasional lines.
class RunProgressDisplay {
 public:
  void Show(const v1::Run& run);

  // Keeps what is drawn, so that other lines can follow it.
  void KeepDrawnLines() { lines_drawn_ = 0; }

 private:
  struct LastLine {
    std::string stage;
    absl::Time time;
  };

  void Redraw(const v1::Run& run);
  void AppendLines(const v1::Run& run);

  size_t lines_drawn_ = 0;
  std::map<uint64_t, LastLine> last_lines_;
  // Those that have been shown.
  std::set<std::string> hints_;
  std::set<std::string> changes_;
};

}  // namespace perflab::cli
