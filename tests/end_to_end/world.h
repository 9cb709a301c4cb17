// Real perflab processes in a home folder of their own.
#pragma once

#include <functional>
#include <list>
#include <nlohmann/json.hpp>

#include "common/system/process.h"
#include "tests/support/testing.h"

namespace perflab::test {

using Words = std::vector<std::string>;
using Json = nlohmann::json;

// Ends the test unless `condition` comes to hold in time.
void WaitUntil(const std::string& what, const std::function<bool()>& condition,
               absl::Duration patience = absl::Minutes(2));

struct Outcome {
  // Standard output as JSON: one object for each row.
  Json Rows() const;

  // The one row that has all these fields.
  Json Row(const Json& fields) const;

  int status = 0;
  std::string out;
  std::string err;
};

// A process that runs beside the test. It is asked to stop when this object goes.
class Background {
 public:
  Background(system::SpawnOptions spawn, const std::filesystem::path& log);
  ~Background();

  // Sends the signal, and gives the exit status.
  int Stop(int signal);
  void Signal(int signal) const { process_->Signal(signal); }
  int Wait();
  bool HasEnded() { return process_->Wait(absl::ZeroDuration()).has_value(); }

  // Both of its outputs so far.
  std::string Log() const { return Contents(log_); }

 private:
  std::filesystem::path log_;
  std::optional<system::Process> process_;
};

// Commands run in repository(). Labs listen on free ports of the loopback address.
class World {
 public:
  // A command that takes longer than `patience` is taken to hang.
  explicit World(absl::Duration patience = absl::Minutes(5));
  ~World();

  std::filesystem::path operator/(const std::string& name) const { return home_ / name; }
  std::filesystem::path repository() const { return home_ / "repository"; }
  std::filesystem::path Write(const std::string& name, const std::string& bytes) const;

  // From now on, every command runs behind these words, as `nsenter` takes one.
  void RunBehind(Words prefix) { prefix_ = std::move(prefix); }

  // Must succeed. Gives its output without the last line break.
  std::string Shell(const std::string& script) const;

  // Writes files into the repository and commits everything. Gives the commit.
  std::string Commit(const std::map<std::string, std::string>& files) const;

  // `line` is split as the shell does.
  Outcome Perflab(const std::string& line) const;

  // Must succeed. Adds --format json.
  Outcome Data(const std::string& line) const;

  Background& Start(const std::string& line);

  // Each returns once it is ready.
  Background& Up(const std::string& flags = "");
  Background& StartController(const std::string& flags = "");
  Background& StartAnalyzer();
  Background& StartAgent(const std::string& name, const std::string& flags = "",
                         const std::string& program = "perflab-agent");

  // Of a run's first job.
  void WaitForLaunches(int run, int count) const;

 private:
  system::SpawnOptions SpawnOf(const std::string& script) const;
  Background& StartLab(const std::string& line);

  absl::Duration patience_;
  Words prefix_;
  Scratch home_;
  std::list<Background> running_;
};

// A perflab.toml whose one suite, "micro", has these lines.
std::string ProjectWith(const std::string& suite);

// A repository whose benchmark "work" reports 100 ns at HEAD~1 and 200 ns at HEAD, and whose
// benchmark "rest" reports 50 ns at both. `before` is shell code that runs first in each launch.
void CommitScriptedSlowdown(const World& world, const std::string& suite = "",
                            const std::string& before = "");

// A repository whose listed benchmarks report 100 ns at HEAD~1. At HEAD the shell code `change`
// may set $value, given the benchmark's name as $1 and the number of its launch as $count.
void CommitCountedLaunches(const World& world, const std::string& names, const std::string& change);

}  // namespace perflab::test
