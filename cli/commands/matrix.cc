#include "analyzer/matrix/from_files.h"
#include "cli/client/connection_flag.h"
#include "cli/client/local_runs.h"
#include "cli/client/release_alerts.h"
#include "cli/command_line/arm_flags.h"
#include "cli/commands/commands.h"
#include "cli/display/matrix_output.h"
#include "cli/project/project_file.h"
#include "cli/result_files/dotnet_uploads.h"
#include "cli/result_files/folder_pairing.h"
#include "cli/result_files/history_flag.h"
#include "cli/result_files/input_format_flag.h"
#include "formats/core/path_rules.h"

namespace perflab::cli {
namespace {

absl::StatusOr<std::set<std::string>> VisibleEntries(const std::string& folder) {
  std::set<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with('.')) names.insert(name);
  }
  if (error)
    return BadInput(folder, ": ", error.message(),
                    "; --input takes a folder, or a zip or tar file of .NET runs");
  return names;
}

bool HasFailure(const v1::Matrix& matrix) {
  return std::ranges::any_of(matrix.rows(), [](const v1::Row& row) {
    return std::ranges::count(row.cells(), v1::STATUS_FAILED, &v1::Cell::status) > 0;
  });
}

class MatrixCommand : public Command {
 public:
  Usage Describe() override {
    const Flags own = {
        {"--project", "NAME", "Compare this project's stored results", &project_},
        {"--run", "RUN", "Show one run's results alone", &run_},
        {"--local", "", "Show the last run of `run --local`, or the one of --run", &local_},
        {"-i,--input", "DIR",
         "Pair the subfolders whose names hold the --base and --diff text, or the .NET runs in a "
         "folder or archive",
         &input_}};
    return {"matrix",
            "Compare stored results, or folders of result files, on every platform",
            {"perflab matrix --project sorting --base v1.0 --diff main", "perflab matrix --run 12",
             "perflab matrix --project sorting --base v1.0 --diff v2.0 --report --format markdown",
             "perflab matrix --local --threshold 2% --format markdown",
             "perflab matrix --input results --base net7 --diff net8   # m1-net7/, m1-net8/, ...",
             "perflab matrix --input Performance-Runs.zip --base net6.0 --diff net7.0-rc1"},
            own + arms_.flags() + output_.report_flags() + output_.filter_flags() +
                output_.flags() + files_.flags() + history_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    const std::array sources = {!project_.empty(), run_ != 0 || local_, !input_.empty()};
    if (std::ranges::count(sources, true) != 1) {
      return BadInput("give one of --project NAME, --run RUN, --local and --input DIR");
    }
    if (history_.given() && input_.empty())
      return BadInput("--history is for --input; a lab uses its own");
    RETURN_IF_ERROR(output_.Prepare());
    ASSIGN_OR_RETURN(const std::vector<v1::Matrix> matrices, Matrices());
    RETURN_IF_ERROR(output_.report() ? ShowReport(matrices) : output_.Show(matrices));
    // A gate must not pass because the lab failed to measure.
    const bool failed =
        output_.is_gate() && input_.empty() && std::ranges::any_of(matrices, HasFailure);
    return output_.ExitStatus(
        matrices, failed ? MatrixOutput::Failures::kTooMany : MatrixOutput::Failures::kUnknown);
  }

 private:
  absl::StatusOr<std::vector<v1::Matrix>> Matrices() const {
    if (run_ != 0 || local_) return MatricesOfRun();
    return input_.empty() ? MatricesOfProject() : MatricesOfFolders();
  }

  absl::Status ShowReport(const std::vector<v1::Matrix>& matrices) const {
    if (matrices.size() != 1 || !matrices.front().has_base())
      return BadInput(
          "--report compares one base with one diff; name those two alone, with --base and --diff");
    analyzer::release::AlertsAndNotes from_lab;
    if (input_.empty() && !local_) {
      ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
      ASSIGN_OR_RETURN(from_lab, AlertsBetween(lab, matrices.front()));
    }
    return output_.ShowReport(matrices.front(), std::move(from_lab));
  }

  absl::StatusOr<std::vector<v1::Matrix>> MatricesOfRun() const {
    if (!arms_.empty())
      return BadInput("a run has its own revisions; leave them out, or use --project");
    if (local_) {
      ASSIGN_OR_RETURN(v1::LocalRun remembered, LoadLocalRun(run_));
      const v1::MatrixOptions options = output_.OptionsFor(remembered.run().request().arms_size());
      return MatricesOf(std::move(remembered), options);
    }
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    ASSIGN_OR_RETURN(const v1::Run run, lab.GetRun(run_));
    return lab.MatricesOf(run, output_.OptionsFor(run.request().arms_size()));
  }

  absl::StatusOr<std::vector<v1::Matrix>> MatricesOfProject() const {
    ASSIGN_OR_RETURN(std::vector<v1::Arm> arms, arms_.Arms());
    for (v1::Arm& arm : arms)
      arm.mutable_revision()->set_name(ResolveLocally(project_, arm.revision().name()));
    if (arms.size() == 1) {
      return BadInput("--revision needs --base-configuration and --diff-configuration here; ",
                      "`perflab export` prints one revision's results");
    }
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    v1::MatrixRequest request;
    *request.mutable_options() = output_.OptionsFor(arms.size());
    request.mutable_stored()->set_project(project_);
    *request.mutable_stored()->mutable_base() = arms.front();
    std::vector<v1::Matrix> matrices;
    for (const v1::Arm& diff : std::span(arms).subspan(1)) {
      *request.mutable_stored()->mutable_diff() = diff;
      ASSIGN_OR_RETURN(matrices.emplace_back(), lab.GetMatrix(request));
    }
    return matrices;
  }

  absl::StatusOr<std::vector<v1::Matrix>> MatricesOfFolders() const {
    std::vector<std::string> texts = arms_.diffs;
    texts.insert(texts.begin(), arms_.base);
    const bool texts_are_distinct = std::set(texts.begin(), texts.end()).size() == texts.size();
    const bool has_other_arm_flags = !arms_.revision.empty() || !arms_.base_configuration.empty() ||
                                     !arms_.diff_configurations.empty();
    if (texts.size() < 2 || std::ranges::count(texts, "") > 0 || !texts_are_distinct ||
        has_other_arm_flags) {
      return BadInput(
          "--input takes --base TEXT and --diff TEXT, each a different part of its subfolders' "
          "names");
    }
    std::error_code ignored;
    if (formats::HasArchiveEnding(input_) && std::filesystem::is_regular_file(input_, ignored))
      return MatricesOfUploads(texts);
    ASSIGN_OR_RETURN(std::set<std::string> names, VisibleEntries(input_));
    const std::vector<PairedEntry> entries = PairEntries(names, texts);
    if (NeedsPairingByMachine(input_, entries, texts)) return MatricesOfUploads(texts);
    if (std::ranges::none_of(entries, &PairedEntry::has_partner)) {
      return NotFound(input_, " has no two subfolders whose names differ only in ",
                      text::Quoted(texts[0]), " and ", text::Quoted(texts[1]),
                      "; name them as in m1-", text::Printable(texts[0]), " and m1-",
                      text::Printable(texts[1]));
    }
    analyzer::FileResults results;
    RETURN_IF_ERROR(history_.ApplyTo(results));
    for (const PairedEntry& entry : entries) {
      const std::filesystem::path path = std::filesystem::path(input_) / entry.name;
      const auto files = files_.Read({path.string()});
      // A lone file may be anything, such as an earlier report.
      if (!files.ok() && !entry.has_partner && !std::filesystem::is_directory(path)) continue;
      RETURN_IF_ERROR(files.status());
      if (!entry.has_partner) Warn(path.string() + " has no partner to be compared with");
      for (const formats::Results& file : *files)
        results.Add(entry.machine, texts[entry.side], file);
    }
    return results.CompareWithFirst(texts, output_.OptionsFor(texts.size()));
  }

  absl::StatusOr<std::vector<v1::Matrix>> MatricesOfUploads(
      const std::vector<std::string>& texts) const {
    const v1::MatrixOptions options = output_.OptionsFor(texts.size());
    ASSIGN_OR_RETURN(std::vector<UploadedFile> files,
                     ReadUploads(input_, {.versions = texts,
                                          .format = files_.name(),
                                          .newest_only = options.results_comparer()}));
    analyzer::FileResults results;
    RETURN_IF_ERROR(history_.ApplyTo(results));
    for (UploadedFile& file : files)
      results.Add(file.machine, texts[file.side], std::exchange(file.results, {}));
    return results.CompareWithFirst(texts, options);
  }

  ArmFlags arms_;
  MatrixOutput output_;
  InputFormatFlag files_;
  HistoryFlag history_;
  ConnectionFlag connection_;
  std::string project_;
  std::string input_;
  uint64_t run_ = 0;
  bool local_ = false;
};

}  // namespace

std::unique_ptr<Command> NewMatrix() { return std::make_unique<MatrixCommand>(); }

}  // namespace perflab::cli
