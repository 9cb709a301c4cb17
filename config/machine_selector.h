#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::config {

// Picks machines, as in "arch=arm64,os=linux|macos,name!=old-*,ampere,!laptop". Every term must
// hold. A key is name, os, os_version, arch, processor, host or a label; values are globs. A bare
// word is a label or a machine's name. The empty selector picks all.
class MachineSelector {
 public:
  static absl::StatusOr<MachineSelector> Parse(absl::string_view text);

  bool Matches(const v1::Machine& machine) const;

 private:
  struct Term {
    std::string key;
    std::vector<std::string> values;  // Empty for a bare word.
    bool negated = false;
  };

  static bool Holds(const Term& term, const v1::Machine& machine);

  std::vector<Term> terms_;
};

}  // namespace perflab::config
