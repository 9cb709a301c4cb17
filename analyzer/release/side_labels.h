#pragma once

#include "analyzer/release/release_report.h"

namespace perflab::analyzer::release {

// Names the sides by what the user typed, and by the runtimes and commits that their results state.
BySide<SideLabel> SideLabelsOf(const v1::Matrix& matrix);

}  // namespace perflab::analyzer::release
