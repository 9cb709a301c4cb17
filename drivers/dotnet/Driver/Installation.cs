using System.Diagnostics;
using System.Reflection;
using System.Text.Json.Nodes;

namespace Perflab.Driver;

/// <summary>Makes a runtime's files into something that dotnet and a program's own executable can start.</summary>
internal static class Installation
{
    public const string Framework = "Microsoft.NETCore.App";
    public const string CoreLibrary = "System.Private.CoreLib.dll";

    /// <summary>Copies the files of these folders, and gives the runtime's version.</summary>
    public static Version Create(string root, string[] folders)
    {
        var files = folders.SelectMany(Directory.GetFiles).Where(file => Path.GetExtension(file) is not (".xml" or ".a" or ".json")).ToList();
        var core = files.Find(file => Path.GetFileName(file) == CoreLibrary) ??
                   throw new DriverException($"{string.Join(" and ", folders)} hold no {CoreLibrary}");
        var version = Version.Parse(FileVersionInfo.GetVersionInfo(core).ProductVersion!.Split('-', '+', ' ')[0]);
        var framework = Directory.CreateDirectory(Path.Combine(root, "shared", Framework, version.ToString())).FullName;
        // A build that is meant for corerun has no host of its own, and takes the machine's.
        var machine = Path.GetDirectoryName(typeof(object).Assembly.Location)!;
        foreach (var file in Directory.GetFiles(machine, "libhostpolicy.*").Concat(files))
            File.Copy(file, Path.Combine(framework, Path.GetFileName(file)), overwrite: true);
        File.WriteAllText(Path.Combine(framework, Framework + ".deps.json"), Manifest(framework, version).ToJsonString());

        File.Copy(Environment.ProcessPath!, Path.Combine(root, "dotnet"));
        Files.CopyTree(Path.Combine(Settings.MachineRoot, "host"), Path.Combine(root, "host"));
        foreach (var other in Directory.GetDirectories(Path.Combine(Settings.MachineRoot, "shared")))
        {
            if (Path.GetFileName(other) != Framework)
                Directory.CreateSymbolicLink(Path.Combine(root, "shared", Path.GetFileName(other)), other);
        }
        return version;
    }

    // The host compares these versions with those of a program's own copies, and takes the newer.
    private static JsonObject Manifest(string framework, Version version)
    {
        var managed = new JsonObject();
        var native = new JsonObject();
        foreach (var file in Directory.GetFiles(framework))
        {
            var name = Path.GetFileName(file);
            // Before .NET 6 the core library counts as native, and either will do since.
            if (name == CoreLibrary || AssemblyVersion(file) is not { } assembly)
            {
                native[name] = new JsonObject();
                continue;
            }
            var info = FileVersionInfo.GetVersionInfo(file);
            managed[name] = new JsonObject
            {
                ["assemblyVersion"] = assembly.ToString(),
                ["fileVersion"] = $"{info.FileMajorPart}.{info.FileMinorPart}.{info.FileBuildPart}.{info.FilePrivatePart}",
            };
        }
        var platform = RuntimePack.Platform;
        var target = $".NETCoreApp,Version=v{version.ToString(2)}/{platform}";
        var package = $"{Framework}/{version}";
        return new JsonObject
        {
            ["runtimeTarget"] = new JsonObject { ["name"] = target },
            ["targets"] = new JsonObject
            {
                [target] = new JsonObject { [package] = new JsonObject { ["runtime"] = managed, ["native"] = native } },
            },
            ["libraries"] = new JsonObject { [package] = new JsonObject { ["type"] = "package", ["serviceable"] = false, ["sha512"] = "" } },
            ["runtimes"] = new JsonObject { [platform] = new JsonArray(platform.Split('-')[0], "unix", "any") },
        };
    }

    private static Version? AssemblyVersion(string file)
    {
        try
        {
            return Path.GetExtension(file) == ".dll" ? AssemblyName.GetAssemblyName(file).Version : null;
        }
        catch (BadImageFormatException)
        {
            return null;
        }
    }
}
