// Puts a job's steps in order, unless a pacer does. No I/O: the same input always gives the same
// steps.
//
// The first stage builds every arm, then sets up and lists. The rest measure, round by round. In
// each round every batch has a slot, in which all arms are launched back to back.
//
// A harness that dies takes the rest of its batch with it. So the benchmarks that the first round
// lost become batches of one, whose slots follow all the others, starting with that round.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <optional>
#include "controller/planning/suite_plan.h"
#include "perflab/v1/agent.pb.h"
#include "perflab/v1/run.pb.h"
#include "perflab/v1/store.pb.h"

namespace perflab::controller {

// What each suite and arm listed, by their indexes. Absent or empty where it did not.
using Listings = std::map<std::pair<uint32_t, uint32_t>, std::vector<std::string>>;

// Listed names, with their suites' indexes, that leave their batches after the first round.
using LaunchedAlone = std::set<std::pair<uint32_t, std::string>>;

std::vector<v1::Step> PreparingSteps(const v1::Run& run, const v1::Job& job);

// The listed names that the job is to measure, or one empty name for the suite as a whole.
std::vector<std::string> NamesToLaunch(const SuitePlan& plan, const Listings& listings);

// True if the suite failed to build or to get ready.
bool IsBroken(const SuitePlan& plan, const std::set<std::string>& failed_groups);

// The next stage of launches.
struct MeasuringStage {
  std::vector<v1::Step> steps;  // About a megabyte at most. Empty when the rounds are done.
  uint64_t next_slot = 0;
  uint64_t launches_left = 0;  // These steps included.
};

// Plans the run's own rounds, or else those of `extra_rounds`.
MeasuringStage MeasuringSteps(const v1::Run& run, const v1::Job& job, const Listings& listings,
                              const std::set<std::string>& failed_groups, uint64_t first_slot,
                              const std::optional<v1::Stretch>& extra_rounds = std::nullopt,
                              const LaunchedAlone& alone = {});

// The order of the arms in one round. Over each `arms` rounds every arm takes every place once, so
// that going first or last favours none; beyond that the order is random.
std::vector<uint32_t> BalancedOrder(uint32_t arms, uint32_t round, uint64_t seed);

}  // namespace perflab::controller
