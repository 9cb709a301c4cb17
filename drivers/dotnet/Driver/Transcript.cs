using System.Text.RegularExpressions;

namespace Perflab.Driver;

/// <summary>What BenchmarkDotNet has printed so far. No I/O.</summary>
internal sealed partial class Transcript
{
    private const int MostErrorsKept = 10;

    private readonly List<Case> _cases = [];
    private bool _exporting;

    /// <summary>True once it has built everything, and turned to the first benchmark.</summary>
    public bool IsMeasuring => _cases.Count > 0;

    /// <summary>How many processes it has started for benchmarks.</summary>
    public int Processes { get; private set; }

    /// <summary>True once a benchmark has started in the host's own process.</summary>
    public bool IsInProcess { get; private set; }

    /// <summary>How the benchmarks' processes described their runtimes.</summary>
    public HashSet<string> Runtimes { get; } = [];

    /// <summary>The reports that it has written, relative to the working folder.</summary>
    public List<string> Reports { get; } = [];

    /// <summary>The cases that gave no result, and why, as the controller's adapter reads them.</summary>
    public IEnumerable<string> Failures =>
        _cases.Where(one => !one.HasResult && one.Error != null).Take(MostErrorsKept)
              .Select(one => $"perflab: {one.Name} failed: {one.Error}{one.Parameters}");

    public void Add(string line)
    {
        _exporting = _exporting && line.StartsWith("  ", StringComparison.Ordinal);
        if (_exporting) Reports.Add(line.Trim());
        if (line == "// * Export *") _exporting = true;
        if (Heading().Match(line) is { Success: true } heading)
            _cases.Add(new Case { Name = heading.Groups[1].Value, Parameters = heading.Groups[2].Value });
        if (IsMeasuring) AddTo(_cases[^1], line);
    }

    private static string? After(string start, string line) =>
        line.StartsWith(start, StringComparison.Ordinal) ? line[start.Length..] : null;

    [GeneratedRegex(@"^// Benchmark: (.*?): .*?( \[.*\])?$")]
    private static partial Regex Heading();

    // Without its parameters.
    [GeneratedRegex(@"--benchmarkName ""?([^(""]+?)(?:[(""]| --)")]
    private static partial Regex FullName();

    // An exception other than reflection's wrapper, or an error of the generated project's build.
    [GeneratedRegex(@"(?<![\w.])(?!System\.Reflection\.TargetInvocation)[\w.]+Exception: .*|error [A-Z]+\d+: .*")]
    private static partial Regex Error();

    private void AddTo(Case current, string line)
    {
        if (After("// Execute: ", line) != null)
        {
            ++Processes;
            current.HasProcess = true;
            if (FullName().Match(line) is { Success: true } name) current.Name = name.Groups[1].Value;
        }
        var runtime = After("// Runtime=", line);
        if (runtime != null) Runtimes.Add(runtime);
        IsInProcess |= !current.HasProcess && (runtime ?? After("Workload", line)) != null;
        current.HasResult |= After("WorkloadResult", line) != null;
        if (!current.HasResult && current.Error == null && Error().Match(line) is { Success: true } error)
            current.Error = error.Value;
    }

    private sealed class Case
    {
        public required string Name { get; set; }

        public required string Parameters { get; init; }

        public bool HasProcess { get; set; }

        public bool HasResult { get; set; }

        public string? Error { get; set; }
    }
}
