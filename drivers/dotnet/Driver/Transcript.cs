using System.Text.RegularExpressions;

namespace Perflab.Driver;

/// <summary>What BenchmarkDotNet has printed so far. No I/O.</summary>
internal sealed partial class Transcript
{
    private const int MostErrorsKept = 10;

    private readonly List<Case> _cases = [];
    private readonly List<Case> _unbuilt = [];
    private string _section = "";
    private string? _buildError;
    private bool _awaitsCompilerError;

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
        _cases.Concat(_unbuilt).Where(one => !one.HasResult && one.Error != null).Take(MostErrorsKept)
              .Select(one => $"perflab: {one.Name} failed: {one.Error}{one.Parameters}");

    public void Add(string line)
    {
        if (After("  ", line) is not { } entry) _section = line;
        else if (_section == "// * Export *") Reports.Add(entry.Trim());
        else if (_section == "Benchmarks with issues:") AddIfUnbuilt(entry);
        if (After("// Benchmark: ", line) is { } title) _cases.Add(new Case(title));
        if (IsMeasuring) AddTo(_cases[^1], line);
        NoteBuildError(line);
    }

    private static string? After(string start, string line) =>
        line.StartsWith(start, StringComparison.Ordinal) ? line[start.Length..] : null;

    // A case's method, job and parameters.
    [GeneratedRegex(@"^(.*?): .*?( \[.*\])?$")]
    private static partial Regex TitleParts();

    // Without its parameters.
    [GeneratedRegex(@"--benchmarkName ""?([^(""]+?)(?:[(""]| --)")]
    private static partial Regex FullName();

    // Any but reflection's wrapper.
    [GeneratedRegex(@"(?<![\w.])(?!System\.Reflection\.TargetInvocation)[\w.]+Exception: .*")]
    private static partial Regex Exception();

    // Without the project's path, which MSBuild adds.
    [GeneratedRegex(@"error [A-Z]+\d+: .*?(?= \[/|$)")]
    private static partial Regex CompilerError();

    // BenchmarkDotNet gives the reason in its own words, or else the build's output.
    private void NoteBuildError(string line)
    {
        if ((After("// Build Error: ", line) ?? After("// Generate Exception: ", line)) is { } reason)
            (_buildError, _awaitsCompilerError) = (reason.Trim(), true);
        if (_awaitsCompilerError && CompilerError().Match(line) is { Success: true } error)
            (_buildError, _awaitsCompilerError) = (error.Value, false);
    }

    // Only the summary names a case whose project did not build.
    private void AddIfUnbuilt(string title)
    {
        if (_buildError != null && !_cases.Exists(one => one.Title == title))
            _unbuilt.Add(new Case(title) { Error = "its generated project did not build: " + _buildError });
    }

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
        if (!current.HasResult && current.Error == null && Exception().Match(line) is { Success: true } error)
            current.Error = error.Value;
    }

    private sealed class Case(string title)
    {
        public string Title { get; } = title;

        public string Name { get; set; } = TitleParts().Match(title).Groups[1].Value;

        public string Parameters => TitleParts().Match(Title).Groups[2].Value;

        public bool HasProcess { get; set; }

        public bool HasResult { get; set; }

        public string? Error { get; set; }
    }
}
