#include "tests/end_to_end/world.h"

#include <csignal>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "common/system/environment.h"

namespace perflab::test {

void WaitUntil(const std::string& what, const std::function<bool()>& condition,
               absl::Duration patience) {
  const absl::Time deadline = absl::Now() + patience;
  while (!condition()) {
    if (absl::Now() > deadline) throw std::runtime_error("gave up waiting until " + what);
    absl::SleepFor(absl::Milliseconds(20));
  }
}

Json Outcome::Rows() const {
  if (!Json::accept(out)) throw std::runtime_error("not JSON: " + out + err);
  return Json::parse(out);
}

Json Outcome::Row(const Json& fields) const {
  std::vector<Json> found;
  for (const Json& row : Rows()) {
    Json with_fields = row;
    with_fields.update(fields);
    if (with_fields == row) found.push_back(row);
  }
  if (found.size() == 1) return found.front();
  throw std::runtime_error(
      absl::StrCat(found.size(), " rows have ", fields.dump(), " in ", out, err));
}

Background::Background(system::SpawnOptions spawn, const std::filesystem::path& log) : log_(log) {
  const system::Descriptor file = Must(system::CreateLog(log));
  spawn.descriptors = {-1, file.get(), file.get()};
  process_.emplace(Must(system::Process::Start(spawn)));
}

Background::~Background() {
  process_->Signal(SIGTERM);
  // The presets make sanitizers end a process with this status.
  EXPECT_NE(process_->Wait(absl::Minutes(1)), 66) << Log();
}

int Background::Stop(int signal) {
  process_->Signal(signal);
  return Wait();
}

int Background::Wait() { return process_->Wait(absl::Minutes(2)).value_or(-1); }

World::World(absl::Duration patience) : patience_(patience) {
  Must(system::MakeFolder(repository()));
}

World::~World() {
  const bool failed = testing::Test::HasFailure() || std::uncaught_exceptions() > 0;
  for (; !running_.empty(); running_.pop_back()) {
    if (failed) std::cerr << "--- a process logged:\n" << running_.back().Log();
  }
}

std::filesystem::path World::Write(const std::string& name, const std::string& bytes) const {
  return home_.Write("repository/" + name, bytes);
}

system::SpawnOptions World::SpawnOf(const std::string& script) const {
  system::SpawnOptions spawn{
      .arguments = {"sh", "-c", script},
      .directory = repository(),
      .environment = {
          {"HOME", home_.path()},
          {"PATH", PERFLAB_BINARY_DIR "/bin:" + system::Environment("PATH")},
          {"PERFLAB_CONNECTION", home_ / "lab/connection.json"},
          {"PERFLAB_HOST_LOCK", home_ / "host.lock"},
          // Other tests keep this machine busy, and repeats would change what is counted.
          {"PERFLAB_MAX_LOAD", "9999"},
          {"EXAMPLES", PERFLAB_SOURCE_DIR "/examples"},
          {"DATA", RealData()}}};
  spawn.arguments.insert(spawn.arguments.begin(), prefix_.begin(), prefix_.end());
  for (const std::string who : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
    spawn.environment[who + "NAME"] = "perflab";
    spawn.environment[who + "EMAIL"] = "perflab@invalid";
  }
  return spawn;
}

std::string World::Shell(const std::string& script) const {
  const system::Captured done = Must(system::Capture(SpawnOf("set -e; " + script), patience_));
  if (done.exit_status != 0) throw std::runtime_error(script + " failed: " + done.err);
  return std::string(absl::StripTrailingAsciiWhitespace(done.out));
}

std::string World::Commit(const std::map<std::string, std::string>& files) const {
  for (const auto& [name, bytes] : files) Write(name, bytes);
  return Shell(
      "git init -qb main; git add -A; git commit -qm Change --allow-empty; git rev-parse HEAD");
}

Outcome World::Perflab(const std::string& line) const {
  system::Captured done = Must(system::Capture(SpawnOf("exec perflab " + line), patience_));
  return {done.exit_status, std::move(done.out), std::move(done.err)};
}

Outcome World::Data(const std::string& line) const {
  Outcome outcome = Perflab(line + " --format json");
  if (outcome.status != 0) throw std::runtime_error(line + " failed: " + outcome.err);
  return outcome;
}

Background& World::Start(const std::string& line) {
  return running_.emplace_back(SpawnOf("exec " + line),
                               home_ / absl::StrCat(running_.size(), ".log"));
}

Background& World::StartLab(const std::string& line) {
  Background& lab = Start(line);
  WaitUntil(line + " is ready", [&] { return absl::StrContains(lab.Log(), "ready at"); });
  return lab;
}

Background& World::Up(const std::string& flags) {
  return StartLab("perflab up --data ~/lab --listen 127.0.0.1:0 " + flags);
}

Background& World::StartController(const std::string& flags) {
  return StartLab("perflab controller --data ~/lab --listen 127.0.0.1:0 " + flags);
}

Background& World::StartAnalyzer() {
  return StartLab("perflab analyzer --connection ~/lab/analyzer.json --listen 127.0.0.1:0");
}

Background& World::StartAgent(const std::string& name, const std::string& flags,
                              const std::string& program) {
  Background& agent = Start(absl::StrCat(program, " --connection ~/lab/join.json --data ~/", name,
                                         " --name ", name, " ", flags));
  WaitUntil(name + " has connected", [&] {
    const Json rows = Data("machines --on name=" + name).Rows();
    return !rows.empty() && rows[0]["state"] != "offline";
  });
  return agent;
}

void World::WaitForLaunches(int run, int count) const {
  WaitUntil("there are launches", [&] {
    const Outcome jobs = Perflab(absl::StrCat("runs --format json ", run));
    return jobs.status == 0 && jobs.Rows()[0]["launches_done"] >= count;
  });
}

std::string ProjectWith(const std::string& suite) {
  return "project = 'p'\nrepository = '.'\n[suites.micro]\n" + suite + "\n";
}

void CommitScriptedSlowdown(const World& world, const std::string& suite,
                            const std::string& before) {
  world.Commit(
      {{"perflab.toml", ProjectWith("run = 'sh bench.sh {output}'\n" + suite)},
       {"bench.sh",
        before + "\nprintf 'benchmark,value\\nwork,%s\\nrest,50\\n' $(cat cost) >\"$1\"\n"},
       {"cost", "100"}});
  world.Commit({{"cost", "200"}});
}

void CommitCountedLaunches(const World& world, const std::string& names,
                           const std::string& change) {
  world.Commit(
      {{"perflab.toml", ProjectWith("list = 'cat names'\nrun = 'sh bench.sh {benchmark}'")},
       {"names", names},
       {"bench.sh", R"sh(value=100
if [ -e change.sh ]; then
  echo >>~/count-$1; count=$(wc -l <~/count-$1)
  . ./change.sh
fi
printf 'benchmark,value\n%s,%s\n' $1 $value
)sh"}});
  world.Commit({{"change.sh", change + "\n"}});
}

}  // namespace perflab::test
