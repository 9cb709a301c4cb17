// Every key of the store. docs/reference/storage.md describes the layout; changing it needs a new
// format version and a migration.
//
// Numbers are big-endian and names end in NUL, so a key made from fewer parts is a prefix of the
// keys made from more, and a range scan finds them in order.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace perflab::controller::keys {

// The first byte of a key. The comments give the rest of the key, then the value.
enum class Table : char {
  kVersion = '#',               // -> the format version in decimal
  kCounter = 'C',               // name -> the last id given out, in decimal
  kMachine = 'M',               // machine -> Machine
  kToken = 'T',                 // the token's SHA-256 -> Token
  kTokenUse = 'E',              // join token, machine's token -> Caller
  kSecret = 'K',                // project, name -> Secret
  kAudit = 'Z',                 // NewestFirst(entry) -> AuditEntry
  kSubmission = 'D',            // project, submitter, request id -> Submission
  kProject = 'P',               // project -> Project
  kRevision = 'V',              // project, revision -> Revision
  kSubject = 'S',               // project, subject -> Subject
  kRun = 'U',                   // NewestFirst(run) -> Run, without jobs
  kRunByRevision = 'X',         // project, revision or "", NewestFirst(run) -> RunId
  kJob = 'J',                   // run, job -> Job
  kOpenJob = 'Q',               // job -> OpenJob
  kAttempt = 'A',               // job, attempt -> Attempt
  kListing = 'N',               // job, attempt, suite, arm -> Listing
  kLaunch = 'L',                // project, revision, run or 0, launch, part -> Launch
  kImported = 'I',              // project, revision, machine, configuration, SHA-256 -> nothing
  kRawFile = 'R',               // launch, index -> RawFile
  kLog = 'G',                   // job, attempt, sequence -> LogChunk
  kConfig = 'F',                // project -> ProjectConfig
  kSubmittedConfig = 'f',       // project -> ProjectConfig
  kBranch = 'B',                // project, branch -> Branch
  kMute = 'O',                  // project, benchmarks, machines -> Mute
  kHealth = 'H',                // project -> Health
  kPullRequest = 'Y',           // project, number -> PendingPullRequest
  kCommentRequests = 'y',       // project -> CommentRequests
  kAlert = 'W',                 // project, alert -> Alert
  kAlertProject = 'w',          // alert -> its project's name
  kStretch = 'n',               // job, attempt -> Stretch
  kStagePlan = 'p',             // job, attempt -> StagePlan
  kRunFile = 'r',               // run, path -> RawFile
  kInvestigation = 'i',         // project, investigation -> Investigation
  kInvestigationProject = 'j',  // investigation -> its project's name
  kOutbox = 'o',                // project, outlet, message -> OutboxMessage
  kDeletion = 'x',  // project -> the Project, from when it is deleted until its records are gone
  // The series store. A source is a machine, a configuration, and a job or 0.
  kPointSet = 's',        // project, revision, source -> PointSet
  kPoints = 't',          // project, block of subjects, revision, source -> Points
  kCircumstances = 'u',   // project, digest -> Circumstances
  kPlatformSeries = 'v',  // project, machine, configuration, 1 for imports -> PlatformSeries
  kMeasured = 'm',        // project, revision -> nothing
  kPointChange = 'c',     // project, job or 0, launch or 0 -> PointChange
  kDetection = 'd',       // project -> DetectionProgress
  kMigration = '>',       // -> the key of the last launch that a migration has taken in
};

// The tables whose keys start with a project's name.
inline constexpr std::array kProjectTables = {
    Table::kProject,        Table::kRevision,    Table::kSubject,       Table::kRunByRevision,
    Table::kLaunch,         Table::kImported,    Table::kSecret,        Table::kSubmission,
    Table::kConfig,         Table::kBranch,      Table::kMute,          Table::kHealth,
    Table::kPullRequest,    Table::kAlert,       Table::kInvestigation, Table::kOutbox,
    Table::kPointSet,       Table::kPoints,      Table::kCircumstances, Table::kPlatformSeries,
    Table::kMeasured,       Table::kPointChange, Table::kDetection,     Table::kCommentRequests,
    Table::kSubmittedConfig};

// Large and rarely read values live in a column family of their own.
constexpr bool IsBulk(absl::string_view key) {
  const auto table = static_cast<Table>(key[0]);
  return table == Table::kRawFile || table == Table::kRunFile || table == Table::kLog;
}

constexpr uint64_t NewestFirst(uint64_t id) { return ~id; }

inline void AppendPart(std::string& key, uint64_t number) {
  for (int shift = 56; shift >= 0; shift -= 8) key += static_cast<char>(number >> shift);
}

inline void AppendPart(std::string& key, absl::string_view name) {
  key.append(name.data(), name.size());
  key += '\0';
}

template <typename... Parts>
std::string Key(Table table, const Parts&... parts) {
  std::string key(1, static_cast<char>(table));
  (AppendPart(key, parts), ...);
  return key;
}

}  // namespace perflab::controller::keys
