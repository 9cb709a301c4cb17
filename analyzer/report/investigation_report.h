// An investigation in words. No I/O.

#pragma once

#include <string>
#include "common/output/page.h"
#include "perflab/v1/analyzer.pb.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::analyzer {

// `site` is the repository's page, or empty.
void WriteChange(const v1::Change& change, const std::string& site, output::Page& page);

// The last `rows` of them.
void WriteExperiments(const v1::Investigation& investigation, size_t rows, output::Page& page);

// "narrow a1b2c3..d4e5f6".
std::string ExperimentText(const v1::Experiment& experiment);

// Each change with its evidence, or else each explanation.
void WriteConclusion(const v1::Conclusion& conclusion, output::Page& page);
v1::AlertReport ReportOf(const v1::Investigation& investigation, output::Style style);

}  // namespace perflab::analyzer
