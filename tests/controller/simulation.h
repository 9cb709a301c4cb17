// A lab in one thread, under a seeded schedule of faults.
//
// The dispatcher, scheduler and ingest, and each agent's inbox and outbox, are the product's own.
// The disks, the clock, the network and the running of commands are simulated.
#pragma once

#include "tests/controller/memory_engine.h"

namespace perflab::test {

struct SimulationTotals {
  uint64_t launches = 0;
  uint64_t succeeded_jobs = 0;
  uint64_t retried_jobs = 0;
  uint64_t faults = 0;
};

// Empty if every rule held; else the first that did not. `plant` may spoil the engine first.
std::string Simulate(uint32_t seed, SimulationTotals& totals,
                     const std::function<void(MemoryEngine&)>& plant = nullptr);

}  // namespace perflab::test
