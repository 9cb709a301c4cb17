#include "controller/interpretation/launch_output.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/archive/archive.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "formats/files/read.h"
#include "formats/harnesses/harness.h"

namespace perflab::controller {
namespace {

using formats::LoggedOutcome;
using formats::Measurement;
using formats::Outcome;

constexpr size_t kMostWarningsLogged = 20;
constexpr size_t kLongestCause = 500;

bool HasFailed(const Measurement& measurement) { return measurement.outcome == Outcome::kFailed; }

// "a failed: cause (and 2 more)", or nothing.
std::string FailuresIn(const std::vector<Measurement>& measurements) {
  const auto first = std::ranges::find_if(measurements, HasFailed);
  if (first == measurements.end()) return "";
  const auto more = std::ranges::count_if(measurements, [&](const Measurement& one) {
    return HasFailed(one) && one.benchmark != first->benchmark;
  });
  return absl::StrCat(text::Printable(first->benchmark), " failed",
                      first->message.empty() ? "" : ": ", text::Printable(first->message),
                      more > 0 ? absl::StrCat(" (and ", more, " more)") : "");
}

std::string WithCause(const std::string& failure, const std::string& cause) {
  return absl::StrCat(failure, failure.empty() || cause.empty() ? "" : "; ", cause);
}

class LaunchOutput {
 public:
  LaunchOutput(const v1::Run& run, const SuitePlan& plan, const v1::StepResult& result)
      : plan_(plan),
        result_(result),
        listed_(result.tag().listed().begin(), result.tag().listed().end()),
        filters_(run.request().filters().begin(), run.request().filters().end()),
        exit_(result.failure().empty() ? result.exit_failure() : result.failure()) {}

  Interpretation Interpret(const std::string& collected) && {
    const std::string unreadable = ReadResults(collected);
    const bool any_logged = AddLoggedOutcomes();
    const std::string causes = WithCause(FailuresIn(found_.measurements), outside_failure_);
    const bool any_listed = std::ranges::any_of(found_.measurements, [&](const Measurement& one) {
      return ListedAs(one) != listed_.end();
    });
    const bool measured_nothing = !unreadable.empty() && exit_.empty() && Selects() &&
                                  harness_->measured_nothing(collected, result_.log_tail());
    const bool nothing_usable =
        !unreadable.empty() && !measured_nothing && !(Selects() && any_listed);
    // After a failure of the step itself, the agent has given the batch up.
    if (!result_.failure().empty() || nothing_usable)
      return LoseWholeBatch(WithCause(exit_.empty() ? unreadable : exit_, causes));
    if (Selects() && !any_listed && unreadable.empty()) {
      return LoseWholeBatch(
          !exit_.empty() ? WithCause(exit_, causes)
                         : "run reported other benchmarks than the one selected; if its command "
                           "does not pass arguments on to the harness, mark their place with "
                           "{args}, or set batch = \"all\"");
    }
    const std::vector<std::string> missing = Missing();
    const bool failed_a_row = KeepAskedFor(any_listed);
    const bool ended_well = exit_.empty() && (unreadable.empty() || measured_nothing);
    if (!missing.empty() && (!ended_well || harness_->outcome_if_unreported == Outcome::kFailed)) {
      const std::string& failure = exit_.empty() ? unreadable : exit_;
      LoseBenchmarks(missing, failure.empty() ? "run left out a selected benchmark" : failure,
                     causes);
      return std::move(found_);
    }
    for (const std::string& name : missing) Mark({name, Outcome::kSkipped, "it left no result"});
    if (!exit_.empty() || (any_logged && failed_a_row)) ReportFailure(causes, failed_a_row);
    return std::move(found_);
  }

 private:
  // True if the harness was told which benchmarks to run.
  bool Selects() const { return plan_.harness() != nullptr && !listed_.empty(); }

  // Without a pacer, the rounds that follow the first are all planned at once.
  bool CanSeparate() const {
    return listed_.size() > 1 && (result_.tag().round() == 0 || HasPacer(plan_.run(), plan_.job()));
  }

  bool Produces(const std::string& name, const Measurement& measurement) const {
    return name == measurement.benchmark ||
           (harness_ != nullptr && harness_->produces(name, measurement.benchmark));
  }

  std::vector<std::string>::const_iterator ListedAs(const Measurement& measurement) const {
    return std::ranges::find_if(listed_, [&](const std::string& name) {
      return Selects() ? Produces(name, measurement) : name == measurement.benchmark;
    });
  }

  // Gives the reason if there are no results, and otherwise nothing.
  std::string ReadResults(const std::string& collected) {
    const std::string& format = plan_.suite().format();
    const std::string& pattern = plan_.suite().pattern();
    absl::StatusOr<formats::ResultSet> reading = ReadOutput(collected, format, pattern);
    // A harness that dies may leave its last line unfinished.
    if (!reading.ok() && !exit_.empty() && !archive::IsArchive(collected))
      reading = ReadOutput(collected.substr(0, collected.rfind('\n') + 1), format, pattern);
    found_.format = reading.ok() ? reading->files.front().results.format : format;
    harness_ = plan_.harness() != nullptr || found_.format.empty()
                   ? plan_.harness()
                   : formats::FindHarness(found_.format, "");
    if (collected.empty()) {
      return "run wrote no result; it must write a file or folder at {output} (or print its "
             "results, if it has no {output}), or the suite needs format = \"command\"";
    }
    if (!reading.ok()) {
      return absl::StrCat(
          "run wrote a result that cannot be read: ", reading.status().message(),
          result_.wrote_output()
              ? ""
              : " (its standard output was read, since the command has no {output})");
    }
    found_.facts = reading->files.front().results.facts;
    found_.notes = std::move(reading->warnings);
    found_.notes.resize(std::min(found_.notes.size(), kMostWarningsLogged));
    for (formats::ResultFile& file : reading->files) {
      std::ranges::move(file.results.measurements, std::back_inserter(found_.measurements));
    }
    return "";
  }

  // True if the log tells of a failure.
  bool AddLoggedOutcomes() {
    if (harness_ == nullptr) return false;
    std::vector<std::string> known = listed_;
    for (const Measurement& measurement : found_.measurements)
      known.push_back(measurement.benchmark);
    bool any_failed = false;
    for (LoggedOutcome& logged : harness_->outcomes_in_log(result_.log_tail(), known)) {
      logged.cause = text::ValidUtf8(logged.cause.substr(0, kLongestCause));
      any_failed |= logged.outcome == Outcome::kFailed;
      if (logged.fatal && listed_.empty() && !exit_.empty()) {
        found_.hints = {absl::StrCat("suite ", text::Quoted(plan_.suite().name()),
                                     " is launched whole, so the benchmarks after a panic do not "
                                     "run; to keep them, set batch to a number")};
      }
      if (logged.benchmark.empty()) {
        outside_failure_ = text::Printable(logged.cause);
        continue;
      }
      // The results may have it already, under a fuller name.
      const auto told = std::ranges::find_if(found_.measurements, [&](const Measurement& one) {
        return HasFailed(one) && (one.message.empty() || one.message == logged.cause) &&
               Produces(logged.benchmark, one);
      });
      if (told != found_.measurements.end()) logged.benchmark = told->benchmark;
      Mark(logged);
    }
    return any_failed;
  }

  // A failure discards the benchmark's values; a skip does not.
  void Mark(const LoggedOutcome& logged) {
    bool known = false;
    for (Measurement& measurement : found_.measurements) {
      if (measurement.benchmark != logged.benchmark) continue;
      known = true;
      if (logged.outcome != Outcome::kFailed) continue;
      measurement.outcome = Outcome::kFailed;
      measurement.message = logged.cause;
      measurement.launches.clear();
      measurement.summary.reset();
    }
    if (known) return;
    found_.measurements.push_back({.benchmark = logged.benchmark,
                                   .metric = std::string(formats::kTime),
                                   .unit = std::string(formats::kNanoseconds),
                                   .outcome = logged.outcome,
                                   .message = logged.cause});
  }

  std::vector<std::string> Missing() const {
    std::vector<std::string> missing;
    if (!Selects()) return missing;
    std::ranges::copy_if(listed_, std::back_inserter(missing), [&](const std::string& name) {
      return std::ranges::none_of(found_.measurements,
                                  [&](const Measurement& one) { return Produces(name, one); });
    });
    return missing;
  }

  // Drops what another batch measures, and what the run's filters leave out. True if a failed
  // benchmark is among those kept.
  bool KeepAskedFor(bool any_listed) {
    const auto asked_for = [&](absl::string_view name) {
      return text::PassesFilter(filters_, name) ||
             (plan_.harness() != nullptr &&
              text::PassesFilter(filters_, plan_.harness()->short_name(name)));
    };
    std::erase_if(found_.measurements, [&](const Measurement& measurement) {
      // With a `list` command, results need not bear the listed names.
      if (!any_listed && !Selects()) return listed_.empty() && !asked_for(measurement.benchmark);
      const auto listed = ListedAs(measurement);
      if (listed == listed_.end()) return true;
      // A whole function's failure or skip counts for the cases of it that a filter asks for.
      const bool is_whole =
          measurement.outcome != Outcome::kOk &&
          std::ranges::any_of(filters_, [&](const std::string& glob) {
            return Selects() && harness_->matches_glob(glob, measurement.benchmark);
          });
      return !(asked_for(measurement.benchmark) || asked_for(*listed) || is_whole);
    });
    return std::ranges::any_of(found_.measurements, HasFailed);
  }

  Interpretation LoseWholeBatch(const std::string& failure) const {
    if (!CanSeparate()) return {.failure = failure};
    return {.partial_failure = failure + "; each benchmark of its batch is launched alone instead",
            .launch_alone = listed_};
  }

  void LoseBenchmarks(const std::vector<std::string>& missing, const std::string& failure,
                      const std::string& causes) {
    found_.partial_failure = WithCause(failure, causes);
    if (CanSeparate()) {
      found_.partial_failure += "; the benchmarks that it lost are launched alone instead";
      found_.launch_alone = missing;
      for (const Measurement& measurement : found_.measurements) {
        if (HasFailed(measurement)) found_.launch_alone.push_back(*ListedAs(measurement));
      }
      return;
    }
    const bool has_culprit = std::ranges::any_of(found_.measurements, HasFailed);
    if (!has_culprit && missing.size() == 1)
      return Mark({missing.front(), Outcome::kFailed, found_.partial_failure});
    // Most of these only came after the culprit, and their other rounds count.
    for (const std::string& name : missing) Mark({name, Outcome::kSkipped, failure});
    if (!has_culprit) Mark({plan_.suite().name(), Outcome::kFailed, found_.partial_failure});
  }

  // For a launch that failed but, as far as is known, lost no benchmark.
  void ReportFailure(const std::string& causes, bool failed_a_row) {
    if (failed_a_row && outside_failure_.empty()) {
      found_.partial_failure = WithCause(exit_, FailuresIn(found_.measurements));
    } else if (causes.empty() || !outside_failure_.empty()) {
      found_.partial_failure = WithCause(exit_, causes);
      Mark({plan_.suite().name(), Outcome::kFailed, found_.partial_failure});
    } else if (filters_.empty()) {
      found_.partial_failure = WithCause(exit_, causes);
    } else {
      found_.hints.push_back("outside the filter, " + causes);
    }
  }

  const SuitePlan& plan_;
  const v1::StepResult& result_;
  const std::vector<std::string> listed_;
  const std::vector<std::string> filters_;
  const std::string exit_;                     // Empty if the command succeeded.
  const formats::Harness* harness_ = nullptr;  // Known even for a suite that is launched whole.
  std::string outside_failure_;                // One that the log puts down to no benchmark.
  Interpretation found_;
};

}  // namespace

absl::StatusOr<formats::ResultSet> ReadOutput(const std::string& bytes, const std::string& format,
                                              const std::string& pattern) {
  return formats::Read({{.file = {.path = "{output}", .bytes = bytes}}}, format,
                       {.pattern = pattern});
}

Interpretation InterpretLaunch(const v1::Run& run, const SuitePlan& plan,
                               const v1::StepResult& result, const std::string& collected) {
  Interpretation found = LaunchOutput(run, plan, result).Interpret(collected);
  // The batch was the lab's idea. If a benchmark is at fault, its own launch will show that.
  if (plan.suite().any_batch() && !found.launch_alone.empty() &&
      std::ranges::none_of(found.measurements, HasFailed))
    found.notes.push_back(std::exchange(found.partial_failure, ""));
  return found;
}

}  // namespace perflab::controller
