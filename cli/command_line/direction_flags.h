#pragma once

#include <algorithm>
#include <functional>
#include <set>

#include "cli/command_line/console.h"
#include "common/text/glob.h"
#include "config/settings.h"

namespace perflab::cli {

class DirectionFlags {
 public:
  Flags flags() {
    return {
        {"--higher-is-better", "GLOB", "More of these metrics is better; may be repeated",
         &higher_},
        {"--lower-is-better", "GLOB", "Less of these metrics is better; may be repeated", &lower_}};
  }

  // None if neither flag was given.
  absl::StatusOr<google::protobuf::RepeatedPtrField<v1::Rule>> Rules() const {
    google::protobuf::RepeatedPtrField<v1::Rule> rules;
    v1::Rule& rule = *rules.Add();
    rule.set_benchmarks("*");
    rule.mutable_higher_is_better()->Assign(higher_.begin(), higher_.end());
    rule.mutable_lower_is_better()->Assign(lower_.begin(), lower_.end());
    RETURN_IF_ERROR(config::CheckRule(rule));
    return config::DirectionRules(rules);
  }

  // A misspelt name would leave its metric unjudged.
  void WarnOfUnused(const std::set<std::string>& metrics) const {
    for (const std::vector<std::string>* globs : {&higher_, &lower_}) {
      for (const std::string& glob : *globs) {
        if (std::ranges::none_of(metrics, std::bind_front(text::GlobMatches, glob)))
          Warn(absl::StrCat("no metric matches ", globs == &higher_ ? "--higher" : "--lower",
                            "-is-better ", text::Quoted(glob)));
      }
    }
  }

 private:
  std::vector<std::string> higher_;
  std::vector<std::string> lower_;
};

}  // namespace perflab::cli
