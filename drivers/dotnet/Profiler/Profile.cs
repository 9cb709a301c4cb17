using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Etlx;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace Perflab.Profiler;

internal sealed class Method
{
    public int Self { get; set; }

    public int Total { get; set; }

    public bool Framework { get; init; }

    public IEnumerable<string> Inlined { get; set; } = [];

    /// <summary>Its own samples, by its callers: the nearest first, each on a line.</summary>
    public Dictionary<string, int> Callers { get; } = [];
}

/// <summary>The samples of the measuring thread, in measured iterations alone.</summary>
internal sealed class Profile
{
    private const string Harness = "the harness and what it inlined";
    private const string Unplaced = "time that EventPipe could not place";

    public Dictionary<string, Dictionary<string, Method>> Benchmarks { get; } = [];

    /// <summary>False if the trace has no such sample.</summary>
    public bool Add(string trace)
    {
        using var log = new TraceLog(TraceLog.CreateFromEventPipeDataFile(trace, options: new() { ContinueOnError = true }));
        var sampled = new HashSet<string>();
        var inlined = new HashSet<(string Caller, string Callee)>();
        var benchmark = "";
        int? measuringThread = null;
        foreach (var one in log.Events)
        {
            if (one.ProviderName == "BenchmarkDotNet.EngineEventSource")
            {
                var name = one.EventName.Replace("/", "", StringComparison.Ordinal);
                if (name == "BenchmarkStart") benchmark = (string)one.PayloadValue(0);
                measuringThread = name == "WorkloadActualStart" ? one.ThreadID : null;
            }
            else if (one.ThreadID == measuringThread && one.ProviderName == "Microsoft-DotNETCore-SampleProfiler")
            {
                if (AddSample(benchmark, FramesOf(one))) sampled.Add(benchmark);
            }
            else if (one is MethodJitInliningSucceededTraceData inlining && !MethodNames.IsOfFramework(inlining.InlineeNamespace))
            {
                inlined.Add((MethodNames.Plain($"{inlining.MethodBeingCompiledNamespace}.{inlining.MethodBeingCompiledName}"),
                             MethodNames.Plain($"{inlining.InlineeNamespace}.{inlining.InlineeName}")));
            }
        }
        var callees = inlined.ToLookup(pair => pair.Caller, pair => pair.Callee);
        foreach (var (name, method) in sampled.SelectMany(one => Benchmarks[one])) method.Inlined = callees[name];
        return sampled.Count > 0;
    }

    // From the innermost up to BenchmarkDotNet's own loop.
    private static List<(string Name, bool Framework)> FramesOf(TraceEvent sample)
    {
        var frames = new List<(string Name, bool Framework)>();
        for (var stack = sample.CallStack(); stack != null; stack = stack.Caller)
        {
            var name = MethodNames.Plain(stack.CodeAddress.FullMethodName);
            if (name.Split('.')[0] is "BenchmarkDotNet" or "Perfolizer")
            {
                if (frames.Count == 0) frames.Add((Harness, true));
                break;
            }
            var framework = stack.CodeAddress.ModuleFilePath.Contains("/Microsoft.NETCore.App/", StringComparison.OrdinalIgnoreCase);
            if (name.Length > 0) frames.Add((name, framework));
        }
        // A thread that is asked to stop runs on until it polls for the collector, which some of the
        // runtime's methods do. Such a sample says little about them, and more about their callers.
        if (frames.Any(frame => frame.Name.Contains("PollGC", StringComparison.Ordinal)))
            return [(Unplaced, true), .. frames.Where(frame => !frame.Framework)];
        return frames;
    }

    private bool AddSample(string benchmark, List<(string Name, bool Framework)> frames)
    {
        if (frames.Count == 0) return false;
        if (!Benchmarks.TryGetValue(benchmark, out var methods)) Benchmarks[benchmark] = methods = [];
        foreach (var (name, framework) in frames.DistinctBy(frame => frame.Name))
        {
            methods.TryAdd(name, new Method { Framework = framework });
            ++methods[name].Total;
        }
        var innermost = methods[frames[0].Name];
        ++innermost.Self;
        var callers = string.Join('\n', frames.Skip(1).Select(frame => frame.Name));
        innermost.Callers[callers] = innermost.Callers.GetValueOrDefault(callers) + 1;
        return true;
    }
}
