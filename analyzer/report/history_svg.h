#pragma once

#include <span>
#include <string>
#include "perflab/v1/analyzer.pb.h"

namespace perflab::analyzer {

// One benchmark's metric on some platforms, with their steps, as an SVG image that needs no script.
// Several platforms are each drawn against their own first values. Every series must have a point.
std::string HistorySvg(const v1::History& history);

}  // namespace perflab::analyzer
