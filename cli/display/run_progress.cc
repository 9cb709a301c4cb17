#include "cli/display/run_progress.h"

#include <algorithm>
#include <iostream>

#include <span>
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "cli/command_line/console.h"
#include "common/output/quantity.h"
#include "common/protocol/time.h"
#include "common/system/os.h"
#include "formats/core/result.h"
#include "model/display_text.h"
#include "model/run_queries.h"

namespace perflab::cli {
namespace {

constexpr size_t kBarWidth = 20;
constexpr size_t kUsualTerminalRows = 24;
constexpr size_t kMostChangesLogged = 20;
constexpr absl::Duration kBetweenLines = absl::Seconds(15);

// ANSI control sequences.
constexpr const char* kEraseBelow = "\x1b[J";
constexpr const char* kWrappingOff = "\x1b[?7l";
constexpr const char* kWrappingOn = "\x1b[?7h";

std::string CursorUp(size_t lines) { return absl::StrCat("\r\x1b[", lines, "A"); }

std::string ProgressBar(const v1::Job& job) {
  const v1::Progress& progress = job.progress();
  const v1::Tally& tally = progress.tally();
  const uint64_t done = progress.has_tally() ? tally.settled() : progress.launches_done();
  const uint64_t all = progress.has_tally() ? tally.benchmarks() : progress.launches_total();
  const size_t filled = std::min<size_t>(kBarWidth, kBarWidth * done / std::max<uint64_t>(all, 1));
  return absl::StrCat("[", std::string(filled, '#'), std::string(kBarWidth - filled, '.'), "]");
}

bool IsMeasuring(const v1::Job& job) {
  return job.state() == v1::STATE_RUNNING && !job.machine_offline() &&
         job.progress().launches_total() > 0;
}

std::string TallyText(const v1::Tally& tally) {
  std::string text = absl::StrCat(tally.settled(), " of ",
                                  output::CountText(tally.benchmarks(), "benchmark"), " settled");
  const uint32_t same = tally.settled() - tally.slower() - tally.faster() - tally.inconclusive();
  std::vector<std::string> counts;
  for (const auto& [count, word] : {std::pair(tally.slower() - tally.larger(), " slower"),
                                    {tally.larger(), " larger"},
                                    {tally.faster() - tally.smaller(), " faster"},
                                    {tally.smaller(), " smaller"},
                                    {same, " same"},
                                    {tally.inconclusive(), " inconclusive"}}) {
    if (count > 0) counts.push_back(absl::StrCat(count, word));
  }
  return counts.empty() ? text : absl::StrCat(text, " (", absl::StrJoin(counts, ", "), ")");
}

// "Slower  0.91 (0.89-0.93)  BM_Sort".
std::string ChangeText(const v1::Run& run, const v1::Job& job, const v1::SettledChange& change) {
  v1::Subject subject;
  subject.set_unit(change.unit());
  if (change.higher_is_better()) subject.set_direction(v1::DIRECTION_HIGHER_IS_BETTER);
  std::string text = model::Capitalised(
      model::VerdictTextFor(subject, change.slower() ? v1::VERDICT_SLOWER : v1::VERDICT_FASTER));
  if (change.has_ratio()) absl::StrAppend(&text, "  ", output::RatioText(change.ratio()));
  if (change.has_ratio_low()) {
    absl::StrAppend(&text, " (", output::RatioText(change.ratio_low()), "-",
                    output::RatioText(change.ratio_high()), ")");
  }
  absl::StrAppend(&text, "  ", change.benchmark());
  if (change.metric() != formats::kTime) absl::StrAppend(&text, " [", change.metric(), "]");
  if (run.request().arms_size() > 2)
    absl::StrAppend(&text, " at ",
                    model::ShortName(run.request().arms(static_cast<int>(change.arm()))));
  if (run.jobs_size() > 1) absl::StrAppend(&text, " on ", model::ShortName(job));
  return text::Printable(text);
}

// Of all jobs that are running, the worst first.
std::vector<std::string> ChangesIn(const v1::Run& run) {
  std::multimap<std::pair<bool, double>, std::string> ordered;
  for (const v1::Job& job : run.jobs()) {
    for (const v1::SettledChange& change : job.progress().tally().changes())
      ordered.emplace(std::pair(!change.slower(), change.ratio()), ChangeText(run, job, change));
  }
  std::vector<std::string> changes;
  for (auto& [order, text] : ordered) changes.push_back(std::move(text));
  return changes;
}

// Away from a terminal, a job gets a new line whenever this changes.
std::string StageOf(const v1::Job& job) {
  if (IsMeasuring(job)) return "measuring";
  if (job.state() == v1::STATE_QUEUED) return absl::StrCat(job.queue_place());
  return JobStatusText(job);
}

size_t TerminalRows() {
  const size_t rows = system::TerminalRows();
  return rows > 2 ? rows : kUsualTerminalRows;
}

}  // namespace

std::string JobStatusText(const v1::Job& job) {
  const v1::Progress& progress = job.progress();
  if (job.state() == v1::STATE_RUNNING && job.machine_offline())
    return "waiting for the machine, whose agent is not connected";
  if (IsMeasuring(job)) {
    std::string status = progress.has_tally()
                             ? TallyText(progress.tally())
                             : absl::StrCat(progress.launches_done(), " of ",
                                            progress.launches_total(), " launches");
    if (!progress.has_time_left()) return status;
    return absl::StrCat(status, ", ", DurationText(protocol::FromProto(progress.time_left())),
                        " left");
  }
  if (job.state() == v1::STATE_RUNNING && !progress.phase().empty()) return progress.phase();
  std::string status = model::EnumText(job.state());
  if (job.queue_place() > 0) absl::StrAppend(&status, ", number ", job.queue_place(), " in line");
  if (job.queue_wait().seconds() > 0)
    absl::StrAppend(&status, ", about ", DurationText(protocol::FromProto(job.queue_wait())),
                    " to wait");
  if (job.has_start_time() && job.has_end_time()) {
    absl::StrAppend(
        &status, " after ",
        DurationText(protocol::FromProto(job.end_time()) - protocol::FromProto(job.start_time())));
  }
  return job.message().empty() ? status : absl::StrCat(status, ": ", job.message());
}

void RunProgressDisplay::Show(const v1::Run& run) {
  for (const v1::Job& job : run.jobs()) {
    for (const std::string& hint : job.hints()) {
      if (!hints_.insert(hint).second) continue;
      KeepDrawnLines();
      Say("perflab: hint: ", hint);
    }
  }
  if (system::IsTerminal(system::Stream::kError)) {
    Redraw(run);
  } else {
    AppendLines(run);
  }
}

void RunProgressDisplay::Redraw(const v1::Run& run) {
  std::vector<const v1::Job*> jobs;
  size_t name_width = 0;
  for (const v1::Job& job : run.jobs()) {
    jobs.push_back(&job);
    name_width = std::max(name_width, text::DisplayWidth(model::ShortName(job)));
  }
  // The cursor cannot go back above the top of the screen.
  const size_t fitting = std::min(jobs.size(), TerminalRows() - 2);
  if (fitting < jobs.size()) {
    std::ranges::stable_partition(
        jobs, [](const v1::Job* job) { return job->state() == v1::STATE_RUNNING; });
  }
  // Wrapping is off while drawing, so that a line is one row.
  std::string screen = lines_drawn_ > 0 ? CursorUp(lines_drawn_) : "";
  absl::StrAppend(&screen, kEraseBelow, kWrappingOff);
  for (const v1::Job* job : std::span(jobs).first(fitting)) {
    std::string line = model::ShortName(*job);
    absl::StrAppend(&line, std::string(name_width - text::DisplayWidth(line) + 2, ' '),
                    ProgressBar(*job), "  ", JobStatusText(*job));
    if (IsMeasuring(*job) && !job->progress().has_tally())
      absl::StrAppend(&line, "  ", job->progress().phase());
    absl::StrAppend(&screen, text::Printable(line), "\n");
  }
  lines_drawn_ = fitting;
  if (fitting < jobs.size()) {
    absl::StrAppend(&screen, "and ", jobs.size() - fitting, " more\n");
    ++lines_drawn_;
  }
  for (const std::string& change : ChangesIn(run)) {
    if (lines_drawn_ + 2 >= TerminalRows()) break;
    absl::StrAppend(&screen, "  ", change, "\n");
    ++lines_drawn_;
  }
  std::cerr << screen + kWrappingOn;
}

void RunProgressDisplay::AppendLines(const v1::Run& run) {
  for (const v1::Job& job : run.jobs()) {
    const bool has_estimate = job.progress().has_time_left();
    if (IsMeasuring(job) && !has_estimate) continue;
    const std::string stage = StageOf(job);
    LastLine& last = last_lines_[job.id()];
    const bool counts_down = has_estimate || job.has_queue_wait();
    const bool update_is_due = counts_down && absl::Now() >= last.time + kBetweenLines;
    if (stage == last.stage && !update_is_due) continue;
    last = {stage, absl::Now()};
    Say(model::ShortName(job), ": ", JobStatusText(job));
  }
  for (const std::string& change : ChangesIn(run)) {
    if (changes_.size() < kMostChangesLogged && changes_.insert(change).second) Say("  ", change);
  }
}

}  // namespace perflab::cli
