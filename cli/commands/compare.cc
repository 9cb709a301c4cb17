#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "analyzer/matrix/from_files.h"
#include "cli/commands/commands.h"
#include "cli/display/matrix_output.h"
#include "cli/result_files/history_flag.h"
#include "cli/result_files/input_format_flag.h"
#include "common/text/suggest.h"

namespace perflab::cli {
namespace {

// Adds each job or runtime of the files as a side of its own. Gives their names, in file order.
std::vector<std::string> AddByVariant(const std::vector<formats::Results>& files,
                                      analyzer::FileResults& results) {
  std::vector<std::string> variants;
  for (const formats::Results& file : files) {
    std::map<std::string, formats::Results> parts;
    for (formats::Measurement measurement : file.measurements) {
      const std::string variant = measurement.variant;
      if (variant.empty()) continue;
      if (std::ranges::count(variants, variant) == 0) variants.push_back(variant);
      measurement.benchmark = std::string(absl::StripSuffix(measurement.benchmark, ": " + variant));
      measurement.definition.clear();
      parts[variant].facts = file.facts;
      parts[variant].measurements.push_back(std::move(measurement));
    }
    for (const auto& [variant, part] : parts) results.Add("", variant, part);
  }
  return variants;
}

class CompareCommand : public Command {
 public:
  Usage Describe() override {
    const Flags own = {
        {"-b,--base", "PATH", "The earlier results: a file, folder or archive", &base_,
         Presence::kRequired},
        {"-d,--diff", "PATH", "The results to judge; repeat it for a joined table", &diffs_},
        {"--baseline", "JOB",
         "With --join and no --diff, the job in --base to compare the others with", &baseline_}};
    return {"compare",
            "Compare result files, with no lab",
            {"perflab compare --base before.json --diff after.json --threshold 2% --top 10",
             "perflab compare -b net6/ -d net7/ -d net8/ --histograms",
             "perflab compare --join --base several-runtimes.json --baseline '.NET 6.0'"},
            own + output_.filter_flags() + output_.flags() + files_.flags() + history_.flags()};
  }

  absl::StatusOr<int> Run() override {
    RETURN_IF_ERROR(output_.Prepare());
    if (diffs_.empty() ? !output_.join() : !baseline_.empty()) {
      return BadInput("give --diff PATH, or else --join to compare the jobs within --base");
    }
    analyzer::FileResults results;
    ASSIGN_OR_RETURN(const std::vector<std::string> sides,
                     diffs_.empty() ? AddJobs(results) : AddPaths(results));
    RETURN_IF_ERROR(history_.ApplyTo(results));
    const std::vector<v1::Matrix> matrices =
        results.CompareWithFirst(sides, output_.OptionsFor(sides.size()));
    RETURN_IF_ERROR(output_.Show(matrices));
    return output_.ExitStatus(matrices);
  }

 private:
  absl::StatusOr<std::vector<std::string>> AddPaths(analyzer::FileResults& results) const {
    std::vector<std::string> sides = diffs_;
    sides.insert(sides.begin(), base_);
    std::vector<std::string> distinct;
    for (const std::string& side : sides) {
      if (std::ranges::count(distinct, side) == 0) distinct.push_back(side);
      if (std::error_code ignored; std::filesystem::equivalent(side, output_.csv_file(), ignored)) {
        return BadInput("--csv would overwrite ", side, "; name another file");
      }
    }
    RETURN_IF_ERROR(files_.ReadEach(distinct, [&](size_t at, const formats::Results& file) {
      results.Add("", distinct[at], file);
    }));
    return sides;
  }

  absl::StatusOr<std::vector<std::string>> AddJobs(analyzer::FileResults& results) const {
    ASSIGN_OR_RETURN(const std::vector<formats::Results> files, files_.Read({base_}));
    std::vector<std::string> jobs = AddByVariant(files, results);
    if (jobs.size() < 2) {
      return BadInput(base_,
                      " does not hold several jobs or runtimes; give other results with --diff");
    }
    const auto holds_it = [&](const std::string& job) { return absl::StrContains(job, baseline_); };
    auto baseline = baseline_.empty() ? jobs.begin() : std::ranges::find(jobs, baseline_);
    if (baseline == jobs.end() && std::ranges::count_if(jobs, holds_it) == 1)
      baseline = std::ranges::find_if(jobs, holds_it);
    if (baseline == jobs.end()) {
      return NotFound(base_, " has no job ", text::Quoted(baseline_), "; ",
                      text::Suggest(baseline_, jobs));
    }
    std::rotate(jobs.begin(), baseline, baseline + 1);
    return jobs;
  }

  MatrixOutput output_;
  InputFormatFlag files_;
  HistoryFlag history_;
  std::string base_;
  std::string baseline_;
  std::vector<std::string> diffs_;
};

}  // namespace

std::unique_ptr<Command> NewCompare() { return std::make_unique<CompareCommand>(); }

}  // namespace perflab::cli
