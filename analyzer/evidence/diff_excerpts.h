// Picks the lines of a diff that are worth showing, by what they cost. No I/O.

#pragma once

#include <span>
#include <vector>
#include "perflab/v1/investigation.pb.h"

namespace perflab::analyzer {

using DiffLine = v1::SourceExcerpt::Line;

// From the lines of a unified diff, with or without its hunks' headers.
std::vector<DiffLine> NumberedLines(std::span<const std::string> diff);

// How much each line's cost grew, or with a `sign` of -1 fell. What a run of changed lines gains
// as a whole goes to the costly ones among them.
std::vector<double> GrowthOfLines(std::span<const DiffLine> lines, double sign);

struct Excerpt {
  size_t from = 0;
  size_t to = 0;  // One past the last line.
  double growth = 0;
  double cost = 0;
};

// Around the lines that grew most, and then around the other changes, the costliest first. None
// overlaps another.
std::vector<Excerpt> ExcerptsOf(std::span<const DiffLine> lines, double sign);

// Orders excerpts as ExcerptsOf does.
bool IsHotter(const Excerpt& one, const Excerpt& other);

}  // namespace perflab::analyzer
