// What an attempt's suites have listed, as the store keeps it.
#pragma once

#include "controller/interpretation/interpret.h"
#include "controller/planning/paced_steps.h"
#include "controller/store/store.h"

namespace perflab::controller {

// Adds what a step has shown of its suite's benchmarks, if anything.
void PutListings(const v1::Lease& lease, const v1::StepResult& result, const Interpretation& found,
                 Batch& batch);

absl::StatusOr<Listings> ListingsOf(const v1::Run& run, const v1::Lease& lease, const Store& store);

absl::StatusOr<ListingFacts> ListingFactsOf(const v1::Run& run, const v1::Lease& lease,
                                            uint32_t suite, const Store& store);

// In this attempt, or in those that it goes on from.
absl::StatusOr<LaunchedAlone> LaunchedAloneIn(const v1::Run& run, const v1::Job& job,
                                              const v1::Lease& lease, const Store& store);

}  // namespace perflab::controller
