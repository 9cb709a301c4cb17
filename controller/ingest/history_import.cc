// Imports history files, as one launch for each revision and platform.
#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"
#include "config/validate.h"
#include "controller/ingest/importer.h"
#include "controller/store/audit.h"
#include "controller/store/records.h"
#include "formats/history/history.h"
#include "formats/history/revision_order.h"
#include "model/launch_encoding.h"

namespace perflab::controller {
namespace {

using formats::History;

constexpr size_t kShortestHashInHistory = 7;
constexpr const char* kUnnamedMachine = "imported";

// Gives ordinals that agree with both the file and the undated labels that are stored already.
// `revisions` gains those labels, since they may have to make room.
absl::Status AssignOrdinals(std::vector<v1::Revision> stored,
                            std::vector<v1::Revision>& revisions) {
  std::erase_if(stored,
                [](const v1::Revision& one) { return !one.has_ordinal() || one.has_date(); });
  std::ranges::sort(stored, {}, &v1::Revision::ordinal);
  std::map<std::string, uint32_t> places;
  std::vector<uint32_t> file_order;
  for (const v1::Revision& revision : revisions) {
    const auto place = static_cast<uint32_t>(file_order.size());
    places[revision.id()] = place;
    file_order.push_back(place);
  }
  std::vector<uint32_t> stored_order;
  const size_t in_file = revisions.size();
  for (const v1::Revision& revision : stored) {
    const auto [place, is_new] = places.try_emplace(revision.id(), revisions.size());
    if (is_new) revisions.push_back(revision);
    stored_order.push_back(place->second);
  }
  // A file that shares no revision with the last goes on from it.
  if (revisions.size() == in_file + stored.size()) stored_order.push_back(0);
  const std::vector<std::vector<uint32_t>> lists = {file_order, stored_order};
  const formats::AgreedOrder order =
      formats::OrderAgreeingWith(static_cast<uint32_t>(revisions.size()), lists);
  if (const auto pair = order.contradicted ? order.contradicted : order.undecided) {
    return BadInput("with what was imported before, revisions ",
                    text::Quoted(revisions[pair->first].id()), " and ",
                    text::Quoted(revisions[pair->second].id()),
                    " have no one order; add a date column, or import the whole history at once");
  }
  for (size_t at = 0; at < order.items.size(); ++at) revisions[order.items[at]].set_ordinal(at);
  return absl::OkStatus();
}

// A record for each of the file's revisions, and then any others that must change.
absl::StatusOr<std::vector<v1::Revision>> RecordsOf(const History& history,
                                                    const v1::ImportTarget& target,
                                                    const Store& store, const Mirror& mirror) {
  std::vector<v1::Revision> records;
  for (const auto& [name, date] : history.revisions) {
    RETURN_IF_ERROR(config::CheckName("revision", name));
    ASSIGN_OR_RETURN(std::optional<v1::Revision> known,
                     store.Find<v1::Revision>(Key(Table::kRevision, target.project(), name)));
    if (!known && name.size() >= kShortestHashInHistory &&
        std::ranges::all_of(name, absl::ascii_isxdigit))
      known = mirror.Find(name);
    v1::Revision& record = records.emplace_back(known.value_or(v1::Revision()));
    if (record.kind() == v1::Revision::KIND_COMMIT) continue;
    record.set_id(name);
    record.set_name(name);
    record.set_kind(v1::Revision::KIND_LABEL);
    if (date && !record.has_date()) *record.mutable_date() = protocol::ToProto(*date);
    if (std::ranges::count(record.branches(), target.branch()) == 0)
      record.add_branches(target.branch());
    uint64_t ordinal = 0;
    if (!absl::SimpleAtoi(name, &ordinal)) ordinal = records.size();
    if (!record.has_ordinal()) record.set_ordinal(ordinal);
  }
  if (history.order != History::Order::kRows ||
      std::ranges::count(records, v1::Revision::KIND_LABEL, &v1::Revision::kind) == 0)
    return records;
  RETURN_IF_ERROR(history.ambiguity);
  ASSIGN_OR_RETURN(auto stored, store.All<v1::Revision>(Key(Table::kRevision, target.project())));
  std::erase_if(stored, [&](const v1::Revision& revision) {
    return std::ranges::count(revision.branches(), target.branch()) == 0;
  });
  RETURN_IF_ERROR(AssignOrdinals(std::move(stored), records));
  return records;
}

// Calls `visit(revision, measurements)` for each revision that has values on this platform.
template <typename Visit>
absl::Status EachRevision(const History& history, uint32_t platform, const Visit& visit) {
  struct Cell {
    uint32_t revision;
    const History::Series* series;
    double value;
  };
  std::vector<Cell> cells;
  for (const History::Series& series : history.series) {
    if (series.platform != platform) continue;
    for (const auto& [revision, value] : series.values) cells.push_back({revision, &series, value});
  }
  std::ranges::stable_sort(cells, {}, &Cell::revision);
  std::vector<formats::Measurement> measurements;
  for (size_t at = 0; at < cells.size(); ++at) {
    const History::Series& series = *cells[at].series;
    if (measurements.empty() || cells[at - 1].series != &series) {
      measurements.push_back({.benchmark = series.benchmark,
                              .metric = series.metric,
                              .unit = series.unit,
                              .direction = series.direction,
                              .launches = {{}}});
    }
    measurements.back().launches[0].push_back(cells[at].value);
    if (at + 1 == cells.size() || cells[at + 1].revision != cells[at].revision)
      RETURN_IF_ERROR(visit(cells[at].revision, std::exchange(measurements, {})));
  }
  return absl::OkStatus();
}

std::string DigestOf(const std::vector<formats::Measurement>& measurements) {
  std::vector<std::string> lines;
  for (const formats::Measurement& one : measurements) {
    const std::vector<double>& values = one.launches[0];
    lines.push_back(Key(Table::kImported, one.benchmark, one.metric, one.unit));
    lines.back().append(reinterpret_cast<const char*>(values.data()),
                        values.size() * sizeof(double));
  }
  std::ranges::sort(lines);
  return rpc::Digest(absl::StrJoin(lines, "\n"));
}

// Fills in the names that the file leaves out, and checks all before any machine is created.
absl::Status NamePlatforms(const v1::ImportTarget& target, History& history) {
  for (auto& [machine, configuration] : history.platforms) {
    if (machine.empty()) machine = target.machine().empty() ? kUnnamedMachine : target.machine();
    if (configuration.empty()) configuration = target.configuration();
    if (configuration.empty()) configuration = std::string(config::kDefaultConfiguration);
    RETURN_IF_ERROR(config::CheckName("machine", machine));
    RETURN_IF_ERROR(config::CheckName("configuration", configuration));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ImportResponse> Importer::ImportHistory(const v1::ImportTarget& target,
                                                           archive::File file,
                                                           const std::string& actor) {
  const std::lock_guard lock(importing_[target.project()]);
  const std::string& project = target.project();
  ASSIGN_OR_RETURN(History history, formats::ReadHistory(file.path, std::move(file.bytes)));
  RETURN_IF_ERROR(WithContext(file.path, NamePlatforms(target, history)));
  ASSIGN_OR_RETURN(const std::vector<v1::Revision> revisions,
                   RecordsOf(history, target, store_, revisions_.MirrorOf(project)));
  Batch batch;
  RETURN_IF_ERROR(EnsureProject(store_, project, batch));
  for (const v1::Revision& revision : revisions)
    batch.Put(Key(Table::kRevision, project, revision.id()), revision);

  size_t launches = 0;
  for (uint32_t platform = 0; platform < history.platforms.size(); ++platform) {
    const History::Platform& names = history.platforms[platform];
    ASSIGN_OR_RETURN(const v1::Machine machine, machines_.ForImport(names.machine, {}));
    v1::Launch launch;
    launch.set_machine_id(machine.id());
    launch.set_configuration(names.configuration);
    launch.set_purpose(v1::PURPOSE_IMPORT);
    launch.set_format("history");
    launch.set_file(file.path);
    const auto add = [&](uint32_t revision, const std::vector<formats::Measurement>& measurements) {
      launch.set_revision(revisions[revision].id());
      // A row that is silent on its machine leaves it as it was.
      if (const auto facts = history.facts.find({platform, revision}); facts != history.facts.end())
        *launch.mutable_facts() = model::ToFacts(facts->second);
      launch.mutable_facts()->MergeFrom(target.facts());
      const std::string key = Key(Table::kImported, project, launch.revision(), machine.id(),
                                  names.configuration, DigestOf(measurements));
      ASSIGN_OR_RETURN(const bool imported_before, store_.Contains(key));
      if (imported_before) return absl::OkStatus();
      ++launches;
      batch.PutBytes(key, "");
      return launches_.Add(project, launch, measurements, {}, batch);
    };
    RETURN_IF_ERROR(EachRevision(history, platform, add));
    RETURN_IF_ERROR(machines_.ForImport(names.machine, launch.facts()).status());
  }
  RETURN_IF_ERROR(WriteAudited(
      store_, std::move(batch), actor, "import",
      absl::StrCat("a history of ", history.revisions.size(), " revisions for ", project)));
  v1::ImportResponse response;
  response.set_revisions(static_cast<uint32_t>(history.revisions.size()));
  for (const std::string& warning : history.warnings) response.add_warnings(warning);
  std::set<absl::string_view> benchmarks;
  for (const History::Series& series : history.series) benchmarks.insert(series.benchmark);
  v1::ImportResponse::File& outcome = *response.add_files();
  outcome.set_path(file.path);
  outcome.set_format("history");
  outcome.set_benchmarks(static_cast<uint32_t>(benchmarks.size()));
  outcome.set_stored(launches > 0);
  return response;
}

}  // namespace perflab::controller
