// Sets the cost of source lines beside the diff between two revisions. No I/O.

#pragma once

#include <optional>
#include <span>
#include "analyzer/evidence/instruction_costs.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

class SourceCosts {
 public:
  struct Hottest {
    std::string path;
    uint32_t line = 0;
    std::string function;  // As the source has it, which may have been inlined.
  };

  // Of these functions, the first of which grew most.
  SourceCosts(const ProfilePair& compared, std::span<const std::string> functions,
              const Disassembly& disassembly);

  // The files as the profiles name them, the costliest first.
  std::vector<std::string> Names() const;

  // The first function's line that grew most, if it is in one of these files.
  std::optional<Hottest> HottestLine(const v1::SourceDiffs& diffs) const;

  std::vector<v1::SourceExcerpt> Excerpts(const v1::SourceDiffs& diffs) const;

 private:
  struct Entry {
    size_t side = kBase;
    bool of_first = false;
    profiles::CodeLocation source;
    double cost = 0;
  };

  std::vector<v1::SourceExcerpt::Line> LinesOf(const v1::SourceDiffs::File& file,
                                               bool first_only) const;

  double sign_;
  std::vector<Entry> entries_;
};

}  // namespace perflab::analyzer
