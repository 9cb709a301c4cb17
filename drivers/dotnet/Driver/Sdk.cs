using System.Diagnostics;

namespace Perflab.Driver;

/// <summary>The machine's own dotnet, whatever runtime the benchmarks run on.</summary>
internal static class Sdk
{
    public static int Run(IEnumerable<string> arguments, string folder = "")
    {
        using var process = Process.Start(StartInfo(arguments, folder))!;
        process.WaitForExit();
        return process.ExitCode;
    }

    /// <summary>Its standard output, which is the error if it fails.</summary>
    public static string Ask(IEnumerable<string> arguments, string folder)
    {
        var start = StartInfo(arguments, folder);
        start.RedirectStandardOutput = true;
        using var process = Process.Start(start)!;
        var output = process.StandardOutput.ReadToEnd();
        process.WaitForExit();
        return process.ExitCode == 0 ? output : throw new DriverException(output.Trim());
    }

    /// <summary>A build server would go on running beside the measurements.</summary>
    public static void DisableBuildServers(ProcessStartInfo start)
    {
        start.Environment["DOTNET_CLI_USE_MSBUILD_SERVER"] = "0";
        start.Environment["MSBUILDDISABLENODEREUSE"] = "1";
        start.Environment["UseSharedCompilation"] = "false";
    }

    /// <summary>Makes programs that have an executable of their own run on this installation.</summary>
    public static void SetRoot(ProcessStartInfo start, string root)
    {
        var architecture = System.Runtime.InteropServices.RuntimeInformation.ProcessArchitecture;
        start.Environment["DOTNET_ROOT"] = root;
        start.Environment["DOTNET_ROOT_" + architecture.ToString().ToUpperInvariant()] = root;
    }

    private static ProcessStartInfo StartInfo(IEnumerable<string> arguments, string folder)
    {
        var start = new ProcessStartInfo(Environment.ProcessPath!, arguments) { WorkingDirectory = folder };
        DisableBuildServers(start);
        SetRoot(start, Settings.MachineRoot);
        return start;
    }
}
