#pragma once

#include <map>
#include <string>

#include "analyzer/alerts/silence.h"
#include "analyzer/alerts/survey.h"
#include "analyzer/tracker/library.h"

namespace perflab::analyzer {

// Surveys one project's branches, and saves the alerts that follow. For one thread.
class Detection {
 public:
  Detection(Library& library, std::string project)
      : library_(library), project_(std::move(project)) {}

  // Gives whatever has fallen silent.
  absl::StatusOr<Silences> Run();

  // When time alone may have changed something: a mute's end, or a platform's silence.
  absl::Time next_due() const { return next_due_; }

 private:
  absl::Status RunOn(const Library::Project& project, const std::string& branch, const Line& line,
                     const Line* main, std::vector<v1::Alert> alerts);

  Library& library_;
  std::string project_;
  std::map<std::string, ShiftCache> shifts_;  // By branch.
  absl::Time next_due_ = absl::InfinitePast();
};

}  // namespace perflab::analyzer
