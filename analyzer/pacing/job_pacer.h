// Puts what each benchmark needs into batches and stages. No I/O.
#pragma once

#include "model/pacer.h"

namespace perflab::analyzer {

// A results::NewPacer.
std::unique_ptr<results::Pacer> NewPacer(const v1::Run& run,
                                         std::vector<results::PacedSuite> suites);

}  // namespace perflab::analyzer
