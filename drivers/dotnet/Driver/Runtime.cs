using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

namespace Perflab.Driver;

/// <summary>The suite's "runtime", laid out as an installation that has no other.</summary>
internal sealed partial record Runtime(string Root, Version Version)
{
    private static string ChosenRoot => Path.Combine(Settings.State, "runtimes", Files.Digest(Settings.Runtime!));

    private static string VersionFile => Path.Combine(ChosenRoot, "version.txt");

    public string TooOld =>
        $"the program does not start on .NET {Version}; build it for the oldest runtime that it is to run on";

    /// <summary>Null if the suite has none.</summary>
    public static Runtime? Find() =>
        Settings.Runtime == null ? null : new Runtime(ChosenRoot, Version.Parse(File.ReadAllText(VersionFile)));

    public static int Prepare()
    {
        if (Settings.Runtime is not { } chosen) return 0;
        var release = Release().Match(chosen);
        // A private build may have changed since the last job.
        if (!release.Success || !File.Exists(VersionFile))
        {
            Files.RemoveTree(ChosenRoot);
            var folders = release.Success ? RuntimePack.Fetch(release.Groups[1].Value) : PrivateBuild(chosen);
            File.WriteAllText(VersionFile, Installation.Create(ChosenRoot, folders).ToString());
        }
        Console.WriteLine($"runtime {chosen} is .NET {Find()!.Version}");
        return 0;
    }

    /// <summary>What a program needs in its environment to run on this.</summary>
    public Dictionary<string, string> Variables()
    {
        var variables = new Dictionary<string, string> { ["DOTNET_ROLL_FORWARD"] = "LatestMajor" };
        // .NET Core 3 looks for no version of ICU that is much newer than itself.
        var icu = Version.Major > 3 || !OperatingSystem.IsLinux()
                      ? 0
                      : Enumerable.Range(50, 50).LastOrDefault(version => NativeLibrary.TryLoad($"libicuuc.so.{version}", out _));
        if (icu > 0) variables["CLR_ICU_VERSION_OVERRIDE"] = $"{icu}";
        return variables;
    }

    /// <summary>For BenchmarkDotNet's words, such as ".NET Core 3.1.32 (CoreCLR 4.700.22.55902), X64 RyuJIT".</summary>
    public bool IsDescribedBy(string described) => Regex.IsMatch(described, $@" {Regex.Escape(Version.ToString())}\b");

    private static string[] PrivateBuild(string path)
    {
        var folder = File.Exists(path) ? Path.GetDirectoryName(Path.GetFullPath(path))! : path;
        if (!Directory.Exists(folder))
        {
            throw new DriverException($"runtime \"{path}\" is neither a version, such as 8.0 or 9.0.4, " +
                                      "nor a folder on this machine");
        }
        if (File.Exists(Path.Combine(folder, Installation.CoreLibrary))) return [folder];
        if (RuntimePack.FoldersOf(folder) is [_, ..] pack) return pack;
        var frameworks = Path.Combine(folder, "shared", Installation.Framework);
        if (Directory.Exists(frameworks) && Directory.GetDirectories(frameworks) is [var only]) return [only];
        throw new DriverException($"runtime \"{path}\" has no {Installation.CoreLibrary}; name the folder of " +
                                  "corerun, a runtime pack, or an installation that has one runtime");
    }

    [GeneratedRegex(@"^(?:v|net|netcoreapp)?(\d+(?:\.\d+(?:\.\d+(?:-[0-9a-z.-]+)?)?)?)$", RegexOptions.IgnoreCase)]
    private static partial Regex Release();
}
