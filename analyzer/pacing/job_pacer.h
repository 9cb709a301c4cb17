// Puts what each benchmark needs into batches and stages. No I/O.
#pragma once

#include "model/pacer.h"

namespace perflab::analyzer {

// A model::NewPacer.
std::unique_ptr<model::Pacer> NewPacer(const v1::Run& run, std::vector<model::PacedSuite> suites);

}  // namespace perflab::analyzer
