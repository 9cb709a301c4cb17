#include "controller/ingest/importer.h"

#include <set>

#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "common/text/escape.h"
#include "config/validate.h"
#include "controller/store/audit.h"
#include "controller/store/records.h"
#include "formats/files/read.h"
#include "model/launch_encoding.h"

namespace perflab::controller {
namespace {

constexpr size_t kMostWarningsReturned = 200;
constexpr size_t kMostFilesImported = 10'000;

std::string ContentDigest(const formats::ResultFile& file) {
  std::string digests;
  for (const archive::File& raw : file.raw) digests += rpc::Digest(raw.bytes);
  return rpc::Digest(digests);
}

uint32_t CountBenchmarks(const formats::Results& results) {
  std::set<absl::string_view> names;
  for (const formats::Measurement& measurement : results.measurements)
    names.insert(measurement.benchmark);
  return static_cast<uint32_t>(names.size());
}

v1::Facts FactsOfImport(const formats::Results& results, const v1::ImportTarget& target) {
  v1::Facts facts = model::ToFacts(results.facts);
  facts.MergeFrom(target.facts());
  return facts;
}

v1::ImportResponse NewResponse(const v1::ImportTarget& target, const v1::Revision& revision,
                               const std::vector<std::string>& warnings) {
  v1::ImportResponse response;
  *response.mutable_revision() = revision;
  for (size_t at = 0; at < std::min(warnings.size(), kMostWarningsReturned); ++at) {
    response.add_warnings(text::ValidUtf8(warnings[at]));
  }
  if (warnings.size() > kMostWarningsReturned) {
    response.add_warnings(absl::StrCat("and ", warnings.size() - kMostWarningsReturned, " more"));
  }
  if (revision.kind() == v1::Revision::KIND_COMMIT &&
      !revision.id().starts_with(target.revision()) && !revision.tagged()) {
    response.add_warnings(absl::StrCat("took ", text::Quoted(target.revision()), " for commit ",
                                       revision.id(),
                                       ", where the lab last saw it; give a hash to be sure"));
  }
  if (target.has_date() && revision.kind() == v1::Revision::KIND_LABEL &&
      protocol::FromProto(target.date()) != protocol::FromProto(revision.date())) {
    response.add_warnings(
        absl::StrCat("revision ", text::Quoted(revision.name()), " keeps its earlier date, ",
                     absl::FormatTime(protocol::FromProto(revision.date()), absl::UTCTimeZone())));
  }
  return response;
}

}  // namespace

absl::Status Importer::CheckTarget(const v1::ImportTarget& target) {
  RETURN_IF_ERROR(config::CheckName("project", target.project()));
  if (!target.history()) RETURN_IF_ERROR(config::CheckName("revision", target.revision()));
  if (!target.history() || !target.machine().empty())
    RETURN_IF_ERROR(config::CheckName("machine", target.machine()));
  if (!target.branch().empty()) RETURN_IF_ERROR(config::CheckName("branch", target.branch()));
  if (target.configuration().empty()) return absl::OkStatus();
  return config::CheckName("configuration", target.configuration());
}

absl::StatusOr<v1::ImportResponse> Importer::Import(v1::ImportTarget target,
                                                    std::vector<formats::Input> inputs,
                                                    const std::string& actor) {
  RETURN_IF_ERROR(CheckTarget(target));
  if (target.configuration().empty())
    target.set_configuration(std::string(config::kDefaultConfiguration));
  const std::lock_guard lock(importing_[target.project()]);
  RETURN_IF_ERROR(store_.CheckSpace());
  ASSIGN_OR_RETURN(formats::ResultSet reading, formats::Read(std::move(inputs), target.format(),
                                                             {.pattern = target.pattern()}));
  if (reading.files.size() > kMostFilesImported) {
    return BadInput("one import takes at most ", kMostFilesImported, " result files; split it");
  }
  ASSIGN_OR_RETURN(const v1::Revision revision, revisions_.ForImport(target));
  ASSIGN_OR_RETURN(
      const v1::Machine machine,
      machines_.ForImport(target.machine(), FactsOfImport(reading.files.front().results, target)));

  v1::ImportResponse response = NewResponse(target, revision, reading.warnings);
  Batch batch;
  RETURN_IF_ERROR(EnsureProject(store_, target.project(), batch));
  batch.Put(Key(Table::kRevision, target.project(), revision.id()), revision);
  std::set<std::string> in_this_import;
  for (formats::ResultFile& file : reading.files) {
    const std::string key = Key(Table::kImported, target.project(), revision.id(), machine.id(),
                                target.configuration(), ContentDigest(file));
    ASSIGN_OR_RETURN(const bool imported_before, store_.Contains(key));
    v1::ImportResponse::File& outcome = *response.add_files();
    outcome.set_path(text::ValidUtf8(file.results.path));
    outcome.set_format(file.results.format);
    outcome.set_benchmarks(CountBenchmarks(file.results));
    outcome.set_stored(!imported_before && in_this_import.insert(key).second);
    if (!outcome.stored()) continue;

    v1::Launch launch;
    launch.set_revision(revision.id());
    launch.set_machine_id(machine.id());
    launch.set_configuration(target.configuration());
    launch.set_purpose(v1::PURPOSE_IMPORT);
    model::SetOrigin(outcome.format(), file.results.facts, launch);
    launch.set_file(outcome.path());
    launch.set_cut_off(file.results.cut_off);
    // A plain file says nothing of its machine, but the machine's agent or other files may have.
    *launch.mutable_facts() = machine.facts();
    launch.mutable_facts()->MergeFrom(FactsOfImport(file.results, target));
    batch.PutBytes(key, "");
    RETURN_IF_ERROR(launches_.Add(target.project(), std::move(launch), file.results.measurements,
                                  std::move(file.raw), batch));
  }
  RETURN_IF_ERROR(WriteAudited(
      store_, std::move(batch), actor, "import",
      absl::StrCat(in_this_import.size(), " new of ", reading.files.size(), " files for ",
                   target.project(), " at ", revision.id(), " on ", machine.name())));
  return response;
}

}  // namespace perflab::controller
