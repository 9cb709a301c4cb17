// Every harness that can list and filter its benchmarks, one to a line, in the order in which they
// are asked to recognise a command. Each line names a function of this folder that returns a
// Harness; see harness.h.
PERFLAB_HARNESS(GoogleBenchmarkHarness)
PERFLAB_HARNESS(GoHarness)
PERFLAB_HARNESS(PytestBenchmarkHarness)
PERFLAB_HARNESS(JmhHarness)
PERFLAB_HARNESS(BenchmarkDotNetHarness)
PERFLAB_HARNESS(CriterionHarness)
PERFLAB_HARNESS(Catch2Harness)
