#include "controller/dispatch/stored_listings.h"

#include <limits>

namespace perflab::controller {
namespace {

// These stand in a key where an arm's index would.
// The benchmarks that leave a batch to be launched alone. That arm and batch follow in the key.
constexpr uint32_t kAloneArm = std::numeric_limits<uint32_t>::max();
// The trial's result, which is stored only if the harness takes whole seconds.
constexpr uint32_t kTrialArm = kAloneArm - 1;

template <typename... Parts>
std::string ListingKey(const v1::Lease& lease, uint32_t suite, const Parts&... parts) {
  return Key(Table::kListing, lease.job_id(), lease.attempt(), suite, parts...);
}

}  // namespace

void PutListings(const v1::Lease& lease, const v1::StepResult& result, const Interpretation& found,
                 Batch& batch) {
  const v1::StepTag& tag = result.tag();
  v1::Listing listing;
  if (found.listing) {
    listing.mutable_names()->Assign(found.listing->begin(), found.listing->end());
    *listing.mutable_usage() = result.usage();
    batch.Put(ListingKey(lease, tag.suite(), tag.arm()), listing);
  } else if (found.whole_seconds) {
    listing.set_whole_seconds(true);
    batch.Put(ListingKey(lease, tag.suite(), kTrialArm), listing);
  } else if (!found.launch_alone.empty()) {
    listing.mutable_names()->Assign(found.launch_alone.begin(), found.launch_alone.end());
    batch.Put(ListingKey(lease, tag.suite(), kAloneArm, tag.arm(), tag.batch()), listing);
  }
}

absl::StatusOr<Listings> ListingsOf(const v1::Run& run, const v1::Lease& lease,
                                    const Store& store) {
  Listings listings;
  for (int suite = 0; suite < run.request().config().suites_size(); ++suite) {
    for (int arm = 0; arm < run.request().arms_size(); ++arm) {
      ASSIGN_OR_RETURN(const auto listing, store.Find<v1::Listing>(ListingKey(lease, suite, arm)));
      if (listing) listings[{suite, arm}].assign(listing->names().begin(), listing->names().end());
    }
  }
  return listings;
}

absl::StatusOr<ListingFacts> ListingFactsOf(const v1::Run& run, const v1::Lease& lease,
                                            uint32_t suite, const Store& store) {
  ASSIGN_OR_RETURN(const auto trial, store.Find<v1::Listing>(ListingKey(lease, suite, kTrialArm)));
  ListingFacts facts{.whole_seconds = trial && trial->whole_seconds()};
  for (int arm = 0; arm < run.request().arms_size(); ++arm) {
    ASSIGN_OR_RETURN(const auto listing, store.Find<v1::Listing>(ListingKey(lease, suite, arm)));
    if (!listing || !listing->has_usage()) continue;
    v1::Usage least = facts.least_usage.value_or(listing->usage());
    least.set_wall_ns(std::min(least.wall_ns(), listing->usage().wall_ns()));
    if (least.has_waits()) least.set_waits(std::min(least.waits(), listing->usage().waits()));
    facts.least_usage = least;
  }
  return facts;
}

absl::StatusOr<LaunchedAlone> LaunchedAloneIn(const v1::Run& run, const v1::Job& job,
                                              const v1::Lease& lease, const Store& store) {
  std::vector<uint32_t> attempts(job.continued_attempts().begin(), job.continued_attempts().end());
  attempts.push_back(lease.attempt());
  LaunchedAlone alone;
  for (v1::Lease each = lease; const uint32_t attempt : attempts) {
    each.set_attempt(attempt);
    for (int suite = 0; suite < run.request().config().suites_size(); ++suite) {
      ASSIGN_OR_RETURN(const auto listings,
                       store.All<v1::Listing>(ListingKey(each, suite, kAloneArm)));
      for (const v1::Listing& listing : listings) {
        for (const std::string& name : listing.names()) alone.emplace(suite, name);
      }
    }
  }
  return alone;
}

}  // namespace perflab::controller
