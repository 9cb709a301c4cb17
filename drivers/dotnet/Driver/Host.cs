using System.Diagnostics;

namespace Perflab.Driver;

/// <summary>One run of the suite's command, which starts BenchmarkDotNet's host process.</summary>
internal sealed class Host(string[] command)
{
    // The .NET host's status for "no such framework".
    private const int FrameworkMissing = 150;
    private const int UnhandledException = 134;

    private static readonly TimeSpan LastOutputWait = TimeSpan.FromSeconds(2);

    private readonly Runtime? _runtime = Runtime.Find();

    public Transcript Transcript { get; private set; } = new();

    public TextWriter Output { get; init; } = Console.Out;

    /// <summary>The program is ended as soon as this holds.</summary>
    public Predicate<Transcript> Until { get; init; } = _ => false;

    /// <summary>Added to the environment of the command.</summary>
    public Dictionary<string, string> Variables { get; init; } = [];

    /// <summary>Added to that of each benchmark's own process, where {pid} becomes its id.</summary>
    public Dictionary<string, string> BenchmarkVariables { get; init; } = [];

    private static string HostOnRuntimeMarker => Path.Combine(Settings.State, "host-on-runtime");

    /// <summary>Gives the exit status, or null if the program was ended early.</summary>
    public int? Run()
    {
        ConfineProjectSearch();
        if (_runtime == null) return RunOn(Settings.MachineRoot, Until);
        // The host stays on the machine's runtime unless it measures, because old runtimes lack what it
        // needs to build: before .NET 6, they do not work with OpenSSL 3.
        int? status = null;
        if (!File.Exists(HostOnRuntimeMarker))
        {
            status = RunOn(Settings.MachineRoot, transcript => transcript.IsInProcess || Until(transcript));
            // BenchmarkDotNet 0.12.0 throws on any runtime after 3.1.
            var needsOldRuntime = status == UnhandledException && !Transcript.IsMeasuring && _runtime.Version.Major <= 3;
            if (Transcript.IsInProcess || needsOldRuntime) File.WriteAllText(HostOnRuntimeMarker, "");
        }
        if (File.Exists(HostOnRuntimeMarker)) status = RunOn(_runtime.Root, Until);
        if (status != null) Check(_runtime, status.Value);
        return status;
    }

    /// <summary>The benchmark of each process that path/dotnet started in the last run, by its id.</summary>
    public static Dictionary<string, string> Processes() =>
        Directory.GetFiles(Settings.Scratch, "process-*").ToDictionary(file => file.Split('-')[^1], File.ReadAllText);

    // The lines that SdkCommand has left.
    private static string[] Noted(string what) =>
        [.. Directory.GetFiles(Settings.Scratch, what + "*").SelectMany(File.ReadAllLines)];

    private static void Refuse(string why)
    {
        if (Settings.Output != null) Files.RemoveTree(Settings.Output);
        throw new DriverException(why);
    }

    // BenchmarkDotNet looks for its project below the nearest solution or global.json. Above the
    // checkout, it would find other revisions' too.
    private static void ConfineProjectSearch()
    {
        static bool IsRoot(DirectoryInfo folder) =>
            folder.EnumerateFiles("*", new EnumerationOptions { IgnoreInaccessible = true })
                  .Any(file => file.Name == "global.json" || file.Extension is ".sln" or ".slnx");

        var checkout = new DirectoryInfo(Environment.CurrentDirectory);
        var root = checkout;
        while (root != null && !IsRoot(root)) root = root.Parent;
        if (root != null && root != checkout) File.WriteAllText("global.json", "{}\n");
    }

    // Without a filter, BenchmarkSwitcher asks which to run, and early versions ask for ever.
    private static void AnswerPrompt(Process process)
    {
        try
        {
            process.StandardInput.WriteLine("*");
            process.StandardInput.Close();
        }
        catch (IOException)
        {
            // It has ended already.
        }
    }

    // Something that a script has left running may hold the pipe open for ever.
    private static IEnumerable<string> LinesOf(Process process)
    {
        var ended = process.WaitForExitAsync().ContinueWith(_ => Task.Delay(LastOutputWait), TaskScheduler.Default).Unwrap();
        while (process.StandardOutput.ReadLineAsync() is var next && Task.WaitAny(next, ended) == 0 && next.Result is { } line)
            yield return line;
    }

    private int? RunOn(string root, Predicate<Transcript> until)
    {
        Transcript = new Transcript();
        Files.RemoveTree(Settings.Scratch);
        Directory.CreateDirectory(Settings.Scratch);
        File.WriteAllLines(Path.Combine(Settings.Scratch, "variables"),
                           BenchmarkVariables.Select(variable => $"{variable.Key}={variable.Value}"));
        using var process = Process.Start(StartInfo(root))!;
        AnswerPrompt(process);
        foreach (var line in LinesOf(process))
        {
            Transcript.Add(line);
            Output.WriteLine(line);
            if (until(Transcript)) break;
        }
        var early = until(Transcript);
        if (early) process.Kill(entireProcessTree: true);
        process.WaitForExit();
        if (early && Variables.ContainsKey(SdkCommand.BuildLaterVariable)) SdkCommand.BuildLeft(Noted("project"));
        foreach (var cases in Noted("built"))
            Console.Error.WriteLine($"built BenchmarkDotNet's generated project (cases: {cases})");
        foreach (var folder in early ? Noted("project") : []) Files.RemoveTree(folder);
        if (Noted("error") is [var error, ..]) Refuse(error);
        if (early && Settings.Output != null) Files.RemoveTree(Settings.Output);
        return early ? null : process.ExitCode;
    }

    private ProcessStartInfo StartInfo(string root)
    {
        // env finds the program on the new PATH, where .NET would look beside itself first.
        var start = new ProcessStartInfo("/usr/bin/env", command)
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
        };
        Sdk.DisableBuildServers(start);
        Sdk.SetRoot(start, root);
        start.Environment["PATH"] = $"{Settings.Home}/path:{Environment.GetEnvironmentVariable("PATH")}";
        start.Environment["PERFLAB_DOTNET_MACHINE_ROOT"] = Settings.MachineRoot;
        start.Environment["PERFLAB_DOTNET_BENCHMARK_ROOT"] = _runtime?.Root ?? Settings.MachineRoot;
        start.Environment["PERFLAB_DOTNET_SCRATCH"] = Settings.Scratch;
        foreach (var (name, value) in Variables.Concat(_runtime?.Variables() ?? [])) start.Environment[name] = value;
        return start;
    }

    // A result from another runtime must not pass for this one's.
    private void Check(Runtime runtime, int status)
    {
        if (status == FrameworkMissing) Refuse(runtime.TooOld);
        var other = Transcript.Runtimes.FirstOrDefault(described => !runtime.IsDescribedBy(described));
        if (other == null && Transcript.Processes <= Processes().Count) return;
        Refuse($"a benchmark ran on {other ?? "a runtime of its own choice"}, and not on {Settings.Runtime}; " +
               "with \"runtime\", start the program with plain `dotnet`, leave UseAppHost on, and choose " +
               "no runtime in its jobs or with --runtimes, --coreRun or --cli");
    }
}
