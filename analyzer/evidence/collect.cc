#include "analyzer/evidence/collect.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include "absl/strings/str_format.h"
#include "analyzer/evidence/inspected.h"
#include "analyzer/matrix/comparison.h"
#include "analyzer/matrix/verdict.h"
#include "common/formats/result.h"
#include "common/results/inspection.h"
#include "common/results/time.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostFunctionsNamed = 8;
constexpr size_t kMostFunctionsDisassembled = 3;
constexpr int kMostRoutinesKept = 10;
constexpr int kMostLinesKept = 120;
constexpr size_t kLongestEvidenceText = 400;
// A function that moved by less of the whole is not named.
constexpr double kLeastShareNamed = 0.005;
// Instructions that account for less of the change in time are taken not to have moved.
constexpr double kLeastShareOfTime = 0.25;
constexpr double kCallgrindSlowdown = 200;
constexpr absl::Duration kLeastProfilerTime = absl::Minutes(2);

std::string Clipped(const std::string& text) {
  return text.size() <= kLongestEvidenceText
             ? text
             : text::ValidUtf8(text.substr(0, kLongestEvidenceText)) + "...";
}

v1::Evidence::Count CountOf(const std::string& name, double base, double diff) {
  v1::Evidence::Count count;
  count.set_name(Clipped(name));
  count.set_base(base);
  count.set_diff(diff);
  return count;
}

const char* UnitOf(Per per) { return per == Per::kOperation ? "an operation" : "a launch"; }

// Empty unless the tool listed something on both sides.
std::vector<v1::CodeDiff> DiffOf(const BySide<Inspected>& sides, absl::string_view tool) {
  const std::vector<Routine> base = sides[kBase].ListingOf(tool);
  const std::vector<Routine> diff = sides[kDiff].ListingOf(tool);
  return base.empty() || diff.empty() ? std::vector<v1::CodeDiff>() : DiffListings(base, diff);
}

// True if a commit can change the runtime, as when that is what the project builds.
bool MayChangeRuntime(const v1::ProjectConfig& config) {
  const auto is_built = [](const auto& owner) {
    return owner.runtime().find_first_of("{/") != std::string::npos;
  };
  return std::ranges::any_of(config.suites(), is_built) ||
         std::ranges::any_of(config.configurations(), is_built);
}

class Collector {
 public:
  Collector(const Culprit& culprit, Laboratory& laboratory)
      : culprit_(culprit), laboratory_(laboratory), subject_(culprit.series.series.subject()) {
    evidence_.set_benchmark(subject_.benchmark());
    *evidence_.mutable_platform() = PlacementOf(culprit.series.series);
  }

  absl::StatusOr<v1::Evidence> Run() {
    AddAllocations();
    v1::Inspection inspection;
    *inspection.mutable_timeout() = results::ToProto(
        absl::Ceil(kLeastProfilerTime +
                       absl::Seconds(kCallgrindSlowdown * culprit_.series.cell.launch_seconds()),
                   absl::Minutes(1)));
    ASSIGN_OR_RETURN(const BySide<Inspected> sides, Inspect(inspection));
    AddProfiles(sides);
    AddCounters(sides);
    Interpret();
    AddSuitesOwn(sides);
    RETURN_IF_ERROR(AddDisassembly());
    RETURN_IF_ERROR(AddManaged(sides, inspection));
    return evidence_;
  }

 private:
  absl::StatusOr<BySide<Inspected>> Inspect(const v1::Inspection& inspection) {
    v1::RunRequest request = culprit_.request;
    request.clear_layouts();
    *request.mutable_inspection() = inspection;
    ASSIGN_OR_RETURN(const Outcome* outcome,
                     laboratory_.Run(v1::Experiment::AIM_INSPECT, request, 0));
    if (!outcome->files.empty()) evidence_.add_runs(outcome->run);
    if (!outcome->problem.empty()) evidence_.add_notes("Not collected: " + outcome->problem);
    return BySide<Inspected>{Inspected(outcome->files, kBase, subject_.benchmark()),
                             Inspected(outcome->files, kDiff, subject_.benchmark())};
  }

  void NoteError(const BySide<Inspected>& sides, absl::string_view tool,
                 absl::string_view missing) {
    for (const Inspected& side : sides) {
      const std::string error = side.ErrorOf(tool);
      if (error.empty()) continue;
      evidence_.add_notes(absl::StrCat("There is no ", missing, ": ", Clipped(error)));
      return;
    }
  }

  // This metric of the benchmark on its platform, at the culprit and its parent. Null if
  // unmeasured.
  const v1::Movement* Measured(absl::string_view metric) const {
    for (const Reading& reading : culprit_.direct.readings) {
      v1::Movement series = reading.series;
      const v1::Subject& own = reading.series.subject();
      *series.mutable_subject() = subject_;
      if (own.metric() == metric && own.benchmark() == subject_.benchmark() &&
          reading.cell.status() == v1::STATUS_OK &&
          SeriesKey(series) == SeriesKey(culprit_.series.series))
        return &reading.series;
    }
    return nullptr;
  }

  void AddAllocations() {
    for (const absl::string_view metric : {formats::kAllocated, formats::kAllocations}) {
      const v1::Movement* series = Measured(metric);
      if (series == nullptr) continue;
      *evidence_.add_allocations() =
          CountOf(absl::StrCat(metric, " (", series->subject().unit(), ")"), series->before(),
                  series->after());
    }
  }

  absl::Status AddManaged(const BySide<Inspected>& sides, v1::Inspection inspection) {
    NoteError(sides, results::kEventPipeTool, "profile");
    const BySide<std::optional<double>> bytes = {sides[kBase].AllocatedBytes(),
                                                 sides[kDiff].AllocatedBytes()};
    if (evidence_.allocations().empty() && bytes[kBase] && bytes[kDiff])
      *evidence_.add_allocations() = CountOf("allocated (B)", *bytes[kBase], *bytes[kDiff]);
    std::optional<ManagedProfile> base = sides[kBase].EventPipeProfile();
    std::optional<ManagedProfile> diff = sides[kDiff].EventPipeProfile();
    const v1::Movement* time = Measured(formats::kTime);
    if (!base || !diff || time == nullptr) return absl::OkStatus();
    base->time = time->before();
    diff->time = time->after();
    evidence_.set_profile_unit("ns an operation, shared out by EventPipe's samples");
    const std::vector<v1::Evidence::Count> changed =
        ChangedMethods(*base, *diff, culprit_.ratio > 1);
    for (const v1::Evidence::Count& one : changed)
      *evidence_.add_functions() = CountOf(one.name(), one.base(), one.diff());
    for (const std::string& note : InliningNotes(*diff, changed))
      evidence_.add_notes(Clipped(note));
    if (evidence_.functions().empty()) {
      evidence_.add_notes(absl::StrCat("No method's time moved by more than chance would, in ",
                                       base->samples, " and ", diff->samples, " samples."));
    }
    return AddJitListings(MethodsToList(*base, *diff, MayChangeRuntime(culprit_.request.config())),
                          std::move(inspection));
  }

  absl::Status AddJitListings(const std::vector<std::string>& methods, v1::Inspection inspection) {
    if (methods.empty()) return absl::OkStatus();
    for (const size_t side : {kBase, kDiff}) {
      for (const std::string& method : methods) {
        v1::Inspection::Symbol& symbol = *inspection.add_symbols();
        symbol.set_arm(static_cast<uint32_t>(side));
        symbol.set_name(method);
      }
    }
    ASSIGN_OR_RETURN(const BySide<Inspected> sides, Inspect(inspection));
    NoteError(sides, results::kJitTool, "listing from the JIT");
    std::vector<v1::CodeDiff> all = DiffOf(sides, results::kJitTool);
    const auto rank = [&](const v1::CodeDiff& code) {
      return std::ranges::find_if(
          methods, [&](const std::string& method) { return IsListingOf(code.function(), method); });
    };
    std::ranges::stable_sort(all, std::less<>(), rank);
    KeepChangedFirst(std::move(all));
    return absl::OkStatus();
  }

  void AddProfiles(const BySide<Inspected>& sides) {
    NoteError(sides, results::kCallgrindTool, "profile");
    const auto base = sides[kBase].CallgrindProfile();
    const auto diff = sides[kDiff].CallgrindProfile();
    if (!base || !diff || base->second != diff->second) return;
    profiles_ = {base->first, diff->first};
    if (base->second == Per::kUnknownWork) {
      profiles_[kBase].Scale(100 / profiles_[kBase].instructions);
      profiles_[kDiff].Scale(100 / profiles_[kDiff].instructions / culprit_.ratio);
      evidence_.set_profile_unit("% of the parent's time, shared out by Callgrind's counts");
    } else {
      per_ = base->second;
      evidence_.set_profile_unit(absl::StrCat("instructions ", UnitOf(per_), ", by Callgrind"));
      *evidence_.mutable_instructions() = CountOf(
          evidence_.profile_unit(), profiles_[kBase].instructions, profiles_[kDiff].instructions);
      if (profiles_[kBase].heap_calls + profiles_[kDiff].heap_calls > 0) {
        *evidence_.add_allocations() =
            CountOf(absl::StrCat("calls to malloc and its kin, ", UnitOf(per_)),
                    profiles_[kBase].heap_calls, profiles_[kDiff].heap_calls);
      }
    }
    const double sign = culprit_.ratio > 1 ? -1 : 1;
    for (const std::string& name :
         Ranked([&](double was, double is) { return sign * (is - was); }, kMostFunctionsNamed)) {
      *evidence_.add_functions() = CountOf(name, profiles_[kBase].functions[name].instructions,
                                           profiles_[kDiff].functions[name].instructions);
    }
  }

  // The functions with the highest scores, of those whose score is worth naming.
  std::vector<std::string> Ranked(const std::function<double(double, double)>& score, size_t most) {
    for (const auto& [name, function] : profiles_[kBase].functions)
      profiles_[kDiff].functions[name];
    const double least =
        kLeastShareNamed * std::max(profiles_[kBase].instructions, profiles_[kDiff].instructions);
    std::multimap<double, std::string, std::greater<>> scored;
    for (const auto& [name, function] : profiles_[kDiff].functions) {
      const double own =
          score(profiles_[kBase].functions[name].instructions, function.instructions);
      if (own > least) scored.emplace(own, name);
    }
    std::vector<std::string> names;
    for (const auto& [own, name] : scored) {
      if (names.size() < most) names.push_back(name);
    }
    return names;
  }

  void AddCounters(const BySide<Inspected>& sides) {
    if (sides[kBase].WereCountersRefused()) {
      evidence_.add_notes(
          "The machine refused its hardware counters; `sysctl kernel.perf_event_paranoid=2` there "
          "lets the agent count its own processes.");
    }
    const auto base = sides[kBase].CountedInstructions();
    const auto diff = sides[kDiff].CountedInstructions();
    if (!base || !diff || base->second != diff->second) return;
    per_ = base->second;
    *evidence_.mutable_instructions() =
        CountOf(absl::StrCat("instructions ", UnitOf(per_), ", by hardware counters",
                             per_ == Per::kOperation ? " (estimated from the launch's rate)" : ""),
                base->first, diff->first);
  }

  void Interpret() {
    if (!evidence_.has_instructions()) {
      if (profiles_[kBase].functions.empty()) return;
      evidence_.add_notes(
          "Instructions were not counted: the machine has no hardware counters, and the harness "
          "chooses for itself how many operations to run.");
      return;
    }
    const double time = -std::log(culprit_.ratio);
    const double work = std::log(evidence_.instructions().diff() / evidence_.instructions().base());
    if (!IsTime(subject_) || time == 0 || work / time >= kLeastShareOfTime) return;
    evidence_.add_notes(absl::StrFormat(
        "Time moved by %+.1f%% and instructions by %+.1f%%, so the likely cause is layout or "
        "hardware (alignment, caches, branch prediction), and not more work. %s",
        100 * std::expm1(time), 100 * std::expm1(work),
        per_ == Per::kLaunch
            ? "A program that waits, or that fits its work to the clock, looks the same."
            : "{seed} in the build command would average layout out."));
  }

  void Keep(v1::CodeDiff code) {
    if (evidence_.code_size() == kMostRoutinesKept) return;
    code.set_function(Clipped(code.function()));
    if (const int more = code.lines_size() - kMostLinesKept; more > 0) {
      code.mutable_lines()->DeleteSubrange(kMostLinesKept, more);
      code.add_lines(absl::StrCat("@@ ", more, " more lines @@"));
    }
    for (std::string& line : *code.mutable_lines()) line = Clipped(line);
    *evidence_.add_code() = std::move(code);
  }

  void KeepChangedFirst(std::vector<v1::CodeDiff> all) {
    std::ranges::stable_partition(all, [](const auto& code) { return !code.lines().empty(); });
    for (v1::CodeDiff& code : all) Keep(std::move(code));
  }

  void AddSuitesOwn(const BySide<Inspected>& sides) {
    NoteError(sides, results::kTraceTool, "trace");
    NoteError(sides, results::kDisassembleTool, "listing from the suite");
    KeepChangedFirst(DiffOf(sides, results::kDisassembleTool));
  }

  // Of the functions that moved most, or else of the busiest.
  absl::Status AddDisassembly() {
    std::vector<std::string> names =
        Ranked([](double was, double is) { return std::abs(is - was); }, kMostFunctionsNamed);
    if (names.empty()) names = Ranked([](double, double is) { return is; }, kMostFunctionsNamed);
    // One file on both sides is the system's, and has not changed.
    std::erase_if(names, [&](const std::string& name) {
      const Profile::Function& base = profiles_[kBase].functions[name];
      const Profile::Function& diff = profiles_[kDiff].functions[name];
      return (base.symbol + diff.symbol).empty() || Has(profiles_[kBase], diff.file) ||
             Has(profiles_[kDiff], base.file);
    });
    names.resize(std::min(names.size(), kMostFunctionsDisassembled));
    v1::Inspection inspection;
    std::map<std::pair<std::string, size_t>, std::string> tools;
    for (const std::string& name : names) {
      for (const size_t side : {kBase, kDiff}) {
        const Profile::Function& function = profiles_[side].functions[name];
        if (function.symbol.empty()) continue;
        tools[{name, side}] = absl::StrCat(results::kObjdumpTool, inspection.symbols_size());
        v1::Inspection::Symbol& symbol = *inspection.add_symbols();
        symbol.set_arm(static_cast<uint32_t>(side));
        symbol.set_file(function.file);
        symbol.set_name(function.symbol);
      }
    }
    if (tools.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const BySide<Inspected> sides, Inspect(inspection));
    NoteError(sides, tools.begin()->second, "disassembly");
    for (const std::string& name : names) {
      BySide<Routine> code = {Routine{name}, Routine{name}};
      for (const size_t side : {kBase, kDiff}) {
        const std::vector<Routine> listed = sides[side].ListingOf(tools[{name, side}]);
        if (!listed.empty()) code[side].lines = listed.front().lines;
      }
      if (!code[kBase].lines.empty() || !code[kDiff].lines.empty())
        Keep(DiffCode(code[kBase], code[kDiff]));
    }
    return absl::OkStatus();
  }

  static bool Has(const Profile& profile, const std::string& file) {
    return !file.empty() && std::ranges::any_of(profile.functions, [&](const auto& entry) {
      return entry.second.file == file;
    });
  }

  const Culprit& culprit_;
  Laboratory& laboratory_;
  const v1::Subject& subject_;
  BySide<Profile> profiles_;
  Per per_ = Per::kUnknownWork;
  v1::Evidence evidence_;
};

}  // namespace

absl::StatusOr<v1::Evidence> CollectEvidence(const Culprit& culprit, Laboratory& laboratory) {
  return Collector(culprit, laboratory).Run();
}

}  // namespace perflab::analyzer
