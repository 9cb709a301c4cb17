using System.Runtime.InteropServices;
using System.Text.Json.Nodes;

namespace Perflab.Driver;

/// <summary>A released runtime, as NuGet has it.</summary>
internal static class RuntimePack
{
    /// <summary>"linux-x64", whatever distribution built this SDK.</summary>
    public static string Platform
    {
        get
        {
            var system = OperatingSystem.IsMacOS() ? "osx" : File.Exists("/etc/alpine-release") ? "linux-musl" : "linux";
            return $"{system}-{RuntimeInformation.ProcessArchitecture.ToString().ToLowerInvariant()}";
        }
    }

    /// <summary>Gives its folders. "8.0" is the newest patch that the SDK knows of.</summary>
    public static string[] Fetch(string version)
    {
        // Inside the checkout, so that its NuGet.config can name a feed of daily builds.
        var folder = Path.GetFullPath(".perflab-runtime");
        Directory.CreateDirectory(folder);
        try
        {
            var package = $"{Installation.Framework}.Runtime.{Platform}";
            File.WriteAllText(Path.Combine(folder, "Runtime.csproj"), $"""
                <Project Sdk="Microsoft.NET.Sdk">
                  <PropertyGroup><TargetFramework>net$(NETCoreAppMaximumVersion)</TargetFramework></PropertyGroup>
                  <ItemGroup><PackageDownload Include="{package}" Version="[$(Wanted)]" /></ItemGroup>
                </Project>
                """);
            if (version.Count(character => character == '.') < 2) version = NewestPatch(version, folder);
            MsBuild(["-t:Restore", "-v:quiet", "-p:Wanted=" + version], folder);
            var packages = MsBuild(["-getProperty:NuGetPackageRoot"], folder).Trim();
            return FoldersOf(Path.Combine(packages, $"{package}/{version}".ToLowerInvariant()));
        }
        catch (DriverException error)
        {
            throw new DriverException($"cannot fetch the runtime {version}: {error.Message}");
        }
        finally
        {
            Files.RemoveTree(folder);
        }
    }

    /// <summary>Its native and its managed files. Empty if it is no pack.</summary>
    public static string[] FoldersOf(string pack)
    {
        var own = Path.Combine(pack, "runtimes", Platform);
        return Directory.Exists(Path.Combine(own, "lib"))
                   ? [Path.Combine(own, "native"), .. Directory.GetDirectories(Path.Combine(own, "lib"))]
                   : [];
    }

    private static string NewestPatch(string release, string folder)
    {
        var start = release.Contains('.') ? release + "." : release + ".0.";
        var known = JsonNode.Parse(MsBuild(["-getItem:KnownFrameworkReference"], folder))!["Items"]!["KnownFrameworkReference"]!;
        return known.AsArray()
                    .Where(item => (string?)item!["Identity"] == Installation.Framework)
                    .Select(item => (string)item!["LatestRuntimeFrameworkVersion"]!)
                    .FirstOrDefault(version => version.StartsWith(start, StringComparison.Ordinal)) ??
               throw new DriverException("this machine's SDK knows of no such release; give a whole version, as in 9.0.4");
    }

    private static string MsBuild(string[] arguments, string folder) =>
        Sdk.Ask(["msbuild", "-nologo", "-noAutoResponse", "-p:ImportDirectoryBuildProps=false",
                 "-p:ImportDirectoryBuildTargets=false", "-p:ImportDirectoryPackagesProps=false", .. arguments], folder);
}
