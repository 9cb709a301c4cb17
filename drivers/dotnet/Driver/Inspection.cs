namespace Perflab.Driver;

/// <summary>Launches that collect evidence. Each gives its exit status.</summary>
internal static class Inspection
{
    // Stacks every millisecond, compiled and inlined methods, and the start and end of each iteration.
    private const string Providers = "Microsoft-DotNETCore-SampleProfiler:0:5,Microsoft-Windows-DotNETRuntime:0x1018:5," +
                                     "BenchmarkDotNet.EngineEventSource:0xffffffffffffffff:5";

    public static int Profile(string folder, string[] command)
    {
        var traces = Path.Combine(Settings.State, "traces");
        Files.RemoveTree(traces);
        Directory.CreateDirectory(traces);
        Launch(command, new()
        {
            ["EnableEventPipe"] = "1",
            ["EventPipeConfig"] = Providers,
            ["EventPipeOutputPath"] = Path.Combine(traces, "{pid}.nettrace"),
        });
        var status = Sdk.Run([Path.Combine(Settings.Home, "Profiler/bin/out/Profiler.dll"), traces, folder]);
        Files.RemoveTree(traces);
        return status;
    }

    /// <summary>`methods` are as "Space.Type:Method", between spaces.</summary>
    public static int Jit(string folder, string benchmark, string methods, string[] command)
    {
        Launch(command, new()
        {
            ["JitDisasm"] = methods,
            ["JitDisasmDiffable"] = "1",
            ["JitDiffableDasm"] = "1",
            ["JitStdOutFile"] = Path.Combine(folder, "jit-{pid}.txt"),
        });
        // Other parameters take other paths, which the JIT lays out differently.
        var processes = Host.Processes();
        foreach (var (id, name) in processes.ContainsValue(benchmark) ? processes : [])
        {
            if (name != benchmark) File.Delete(Path.Combine(folder, $"jit-{id}.txt"));
        }
        return new DirectoryInfo(folder).GetFiles("jit-*").Any(file => file.Length > 0)
                   ? 0
                   : throw new DriverException("the JIT listed none of the methods, as it cannot before .NET 7");
    }

    private static void Launch(string[] command, Dictionary<string, string> settings)
    {
        // Every runtime reads this prefix.
        var variables = settings.ToDictionary(setting => "COMPlus_" + setting.Key, setting => setting.Value);
        var apart = new Host(command) { BenchmarkVariables = variables, Until = transcript => transcript.IsInProcess };
        Steps.Launch(apart);
        if (apart.Transcript.IsInProcess) Steps.Launch(new Host(command) { Variables = variables });
    }
}
