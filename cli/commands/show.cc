#include "absl/strings/str_join.h"
#include "analyzer/statistics/descriptive.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "cli/result_files/input_format_flag.h"
#include "common/output/quantity.h"
#include "common/text/glob.h"
#include "model/display_text.h"
#include "model/launch_encoding.h"

namespace perflab::cli {
namespace {

std::vector<output::Field> ShownFields(const formats::Results& file, const v1::Subject& subject,
                                       const v1::Measurement& measurement) {
  const bool ok = measurement.status() == v1::STATUS_OK;
  const std::span samples(measurement.samples().data(), measurement.samples().size());
  const double median =
      samples.empty() ? measurement.summary().centre() : statistics::Median(samples);
  const std::string status = model::EnumText(measurement.status());
  return {{subject.benchmark()},
          {subject.metric()},
          {subject.unit()},
          {static_cast<uint64_t>(samples.size())},
          {output::ValueIf(ok, median), ok ? output::QuantityText(median, subject.unit()) : ""},
          {uint64_t{samples.empty() ? 0 : model::SamplesByProcess(measurement).size()}},
          {model::EnumText(subject.direction())},
          {status, ok ? "" : status},
          {measurement.message()},
          {file.format},
          {file.facts.os},
          {file.facts.os_version},
          {file.facts.arch},
          {file.facts.processor},
          {file.path}};
}

// The formats and machines, once each.
std::vector<std::string> Origins(const std::vector<formats::Results>& files) {
  std::set<std::string> origins;
  for (const formats::Results& file : files) {
    std::vector<std::string> parts = {file.format, model::OsTextOf(model::ToFacts(file.facts)),
                                      file.facts.arch, file.facts.processor, file.facts.runtime};
    std::erase(parts, "");
    origins.insert(absl::StrJoin(parts, ", "));
  }
  return {origins.begin(), origins.end()};
}

class ShowCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "show",
        "Print what result files hold",
        {"perflab show results.json", "perflab show target/criterion --format csv",
         R"(perflab show --pattern '(?P<benchmark>\w+) took (?P<value>[\d.]+) ?(?P<unit>\w+)' log.txt)"},
        Flags{{"paths", "PATH", "Files, folders or archives", &paths_, Presence::kRequired},
              {"-f,--filter", "GLOB", "Only these benchmarks; may be repeated", &filters_}} +
            format_.flags() + files_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    ASSIGN_OR_RETURN(const std::vector<formats::Results> files,
                     files_.Read(paths_, {.allow_mixed_platforms = true}));
    constexpr output::Align kRight = output::Align::kRight;
    output::Sheet sheet(destination, {{"benchmark", "Benchmark"},
                                      {"metric", "Metric"},
                                      {"unit"},
                                      {"samples", "Samples", kRight},
                                      {"median", "Median", kRight},
                                      {"launches", "Launches", kRight},
                                      {"direction"},
                                      {"status", "Status"},
                                      {"message", "Cause"},
                                      {"format"},
                                      {"os"},
                                      {"os_version"},
                                      {"arch"},
                                      {"processor"},
                                      {"file", files.size() > 1 ? "File" : ""}});
    model::BenchmarkMetricTable subjects;
    for (const formats::Results& file : files) {
      v1::Launch launch;
      model::AppendMeasurements(file.measurements, subjects, launch);
      for (const v1::Measurement& measurement : launch.measurements()) {
        const v1::Subject& subject = subjects.Get(measurement.subject());
        if (text::PassesFilter(filters_, subject.benchmark()))
          sheet.Add(ShownFields(file, subject, measurement));
      }
    }
    if (sheet.size() == 0) return NothingMatches("--filter " + text::Quoted(filters_.front()));
    if (destination.for_people()) {
      destination.NewPage().List(Origins(files));
      *destination.out << '\n';
    }
    sheet.Finish();
    return kExitDone;
  }

 private:
  FormatFlag format_;
  InputFormatFlag files_;
  std::vector<std::string> paths_;
  std::vector<std::string> filters_;
};

}  // namespace

std::unique_ptr<Command> NewShow() { return std::make_unique<ShowCommand>(); }

}  // namespace perflab::cli
