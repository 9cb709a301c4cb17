// Results on their way into the store, in it, and out of it.
#include <rocksdb/db.h>
#include <unistd.h>

#include <random>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "formats/files/load_paths.h"
#include "formats/files/read.h"
#include "tests/bench/comparison.h"

namespace perflab::test {
namespace {

constexpr int kRevisionsInHistory = 1000;
constexpr double kGigabyte = 1e9;

// The matrix's samples, with numbers for names, in three layouts: a plain table, a table with an
// index that covers the query, and a sorted array for each cell.
constexpr absl::string_view kTables = R"(
create unlogged table plain as
  select revision, platform, benchmark, (100 + benchmark) * (1 + random() / 25) as value
  from generate_series(1, 2) revision, generate_series(1, %d) platform,
       generate_series(1, %d) benchmark, generate_series(1, %d);
create unlogged table indexed as table plain;
create index on indexed (revision, platform, benchmark) include (value);
create unlogged table sorted as
  select revision, platform, benchmark, array_agg(value order by value) as samples
  from indexed group by 1, 2, 3;
vacuum analyze;
)";

// With all data in memory, and without its JIT, which would compile each short query anew.
// Gives psql.
std::string StartPostgres(World& world, const Scratch& folder) {
  const std::string path = folder.path().string();
  const std::string programs = world.Shell("ls -d /usr/lib/postgresql/*/bin | tail -n 1");
  // It refuses to run as root.
  const std::string user =
      geteuid() == 0 ? "setpriv --reuid=nobody --regid=nogroup --clear-groups " : "";
  if (!user.empty()) world.Shell("chown nobody " + path);
  const std::string tool = absl::StrCat("env -C / ", user, programs, "/");
  world.Shell(absl::StrCat(tool, "initdb -U lab --no-sync -D ", path, "/data"));
  const Background& server =
      world.Start(absl::StrCat(tool, "postgres -D ", path, "/data -k ", path,
                               " -c listen_addresses= -c shared_buffers=1GB -c work_mem=1GB"
                               " -c random_page_cost=1 -c jit=off"));
  WaitUntil("PostgreSQL is ready",
            [&] { return absl::StrContains(server.Log(), "ready to accept"); });
  std::string psql =
      absl::StrCat(programs, "/psql -U lab -h ", path, " postgres -o /dev/null -v ON_ERROR_STOP=1");
  world.Write("../tables.sql", absl::StrFormat(kTables, kPlatforms, kBenchmarks, kSamples));
  world.Shell(psql + " -f ~/tables.sql");
  return psql;
}

// A script that selects `median` for every cell. PostgreSQL does not share out percentile_cont
// among its workers, so each revision gets a connection, and with it a core.
std::string MediansScript(const std::string& psql, const std::string& median,
                          const std::string& table, const std::string& grouping) {
  const auto query = [&](int revision) {
    return absl::StrFormat(
        "%s -c 'copy (select revision, platform, benchmark, %s from %s where revision = %d %s) to "
        "stdout csv'",
        psql, median, table, revision, grouping);
  };
  return absl::StrCat(query(1), " &\n", query(2), " && wait $!");
}

void ImportHistory(const World& world, int benchmarks) {
  constexpr int kRevisionsInFile = 250;
  std::mt19937 random(1);
  for (int first = 0; first < kRevisionsInHistory; first += kRevisionsInFile) {
    std::string file = "revision,date,machine,benchmark,value\n";
    for (int revision = first; revision < first + kRevisionsInFile; ++revision) {
      const std::string date = absl::FormatCivilTime(absl::CivilDay(2020, 1, 1) + revision);
      for (int platform = 0; platform < kPlatforms; ++platform) {
        const std::string start = absl::StrCat("r", revision, ",", date, ",m", platform, ",b");
        for (int benchmark = 0; benchmark < benchmarks; ++benchmark)
          absl::StrAppend(&file, start, benchmark, ",", 10'000 + random() % 400, "\n");
      }
    }
    world.Write("../history.csv", file);
    world.Shell("perflab import --project long --history ~/history.csv");
  }
  // This waits for detection, which would otherwise run beside the queries.
  world.Shell("perflab alerts --project long");
}

void PrintPeak(const World& world, const std::string& work) {
  Print({.work = "The controller's peak memory, " + work,
         .beside = "1 GB",
         .readings = {PeakOfRunning(ProcFolder(world, "perflab controller --data $HOME/")),
                      kGigabyte},
         .most = 1,
         .unit = "B"});
}

}  // namespace

void BenchMatrix() {
  const Scratch database;
  World world;
  StartWithWideMatrix(world);
  const std::string psql = StartPostgres(world, database);
  const auto beside = [&](const std::string& layout, const std::string& medians, double target) {
    Print({"Stored matrix of 5,000 × 31 × 20, as CSV", "PostgreSQL, medians only, from " + layout,
           InTurns(TimeOf(world, kWideMatrix), TimeOf(world, medians)), target});
  };
  const std::string median = "percentile_cont(0.5) within group (order by value)";
  const std::string by_cell = "group by 1, 2, 3";
  beside("a covering index", MediansScript(psql, median, "indexed", by_cell), 1.0 / 5);
  beside("a plain table", MediansScript(psql, median, "plain", by_cell), 0);
  // Most of the work on these medians was done when the samples were stored.
  static_assert(kSamples == 20);
  beside("sorted arrays", MediansScript(psql, "(samples[10] + samples[11]) / 2", "sorted", ""), 0);

  // A backup flushes the log into tables. Raw files are in .blob files.
  const double bytes =
      std::stod(world.Shell("perflab backup ~/backup >/dev/null; cat ~/lab/store/*.sst | wc -c"));
  Print({.work = "A sample on disk",
         .beside = "a double",
         .readings = {bytes / (2.0 * kBenchmarks * kPlatforms * kSamples), sizeof(double)},
         .most = 10.0 / 8,
         .unit = "B"});
  PrintPeak(world, "for the matrix");
}

void BenchHistory() {
  std::array<World, 2> worlds;
  for (World& world : worlds) {
    world.StartController();
    world.StartAnalyzer();
    ImportHistory(world, &world == worlds.data() ? 200 : 20);
  }
  const std::string query = "exec perflab history --project long --filter b7 --format csv";
  Print({"One history of 31 × 1,000, among 200 benchmarks", "among 20",
         InTurns(TimeOf(worlds[0], query), TimeOf(worlds[1], query), 9), 1.5});
  PrintPeak(worlds[0], "for that history");
}

void BenchIngest() {
  World world;
  world.StartController();
  const std::filesystem::path file = world.Write("results", GoogleBenchmarkFile(kBenchmarks, 1));
  rocksdb::Options options;
  options.create_if_missing = true;
  rocksdb::DB* opened = nullptr;
  if (!rocksdb::DB::Open(options, (world / "bare").string(), &opened).ok())
    throw std::runtime_error("cannot open RocksDB");
  const std::unique_ptr<rocksdb::DB> bare(opened);
  int turn = 0;
  const auto import = [&] {
    return TimeOf(world, absl::StrCat("exec perflab import --project p --machine m --revision r",
                                      ++turn, " results"))();
  };
  const auto floor = [&] {
    const formats::ResultSet reading = Must(formats::Read(Must(formats::LoadPaths({&file, 1}))));
    rocksdb::WriteOptions synced;
    synced.sync = true;
    if (!bare->Put(synced, absl::StrCat(turn), reading.files[0].raw[0].bytes).ok())
      throw std::runtime_error("cannot write to RocksDB");
  };
  Print({"`import` of 5,000 × 20, to its acknowledgement", "parsing, and one synced write",
         InTurns(import, TimeOf(floor), 9), 2});
}

}  // namespace perflab::test
