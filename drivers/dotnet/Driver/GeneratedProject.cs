using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using System.Xml.Linq;

namespace Perflab.Driver;

/// <summary>The project that BenchmarkDotNet has generated, and the command that it builds that with.</summary>
internal sealed partial class GeneratedProject
{
    // From version 0.16, a first build only finds the references of the second.
    private const string FindsReferences = "/p:BenchmarkDotNetGatherReferences=true";
    private const string ReferenceProject = "DllGatherer.csproj";

    private readonly XDocument _project;
    private readonly string[] _arguments;
    private readonly string _generatedFramework;
    private readonly string _framework;

    public GeneratedProject(string folder, string[] arguments)
    {
        Folder = folder;
        _project = XDocument.Load(Directory.GetFiles(folder, "*.csproj").Single(file => Path.GetFileName(file) != ReferenceProject));
        _arguments = arguments;
        _generatedFramework = FrameworkOf(_project).Value;
        _framework = Runtime.Find() is { } runtime ? FrameworkFor(runtime) : _generatedFramework;
        Name = _project.Descendants("AssemblyName").First().Value;
        // Other kinds, such as Mono's and WebAssembly's, are not started with dotnet.
        if (VersionOf(_framework) != null && !_project.Descendants("RuntimeIdentifier").Any() && File.Exists(CodeFile))
            Code = GeneratedCode.Parse(File.ReadAllText(CodeFile));
    }

    public string Folder { get; }

    public string Name { get; }

    public string CodeFile => Path.Combine(Folder, HasShortNames ? "gen.cs" : Name + ".notcs");

    /// <summary>Null if its builds cannot be shared.</summary>
    public GeneratedCode? Code { get; }

    public bool HasTwoBuilds => HasShortNames || File.Exists(Path.Combine(Folder, ReferenceProject));

    /// <summary>False for the first of two builds.</summary>
    public bool IsMainBuild => !_arguments.Any(word => word == FindsReferences || Path.GetFileName(word) == ReferenceProject);

    /// <summary>Where BenchmarkDotNet will look for the program.</summary>
    public string ExpectedFolder =>
        HasShortNames ? Path.Combine(Folder, "b")
                      : ValueOf("--output") ?? Path.Combine(Folder, "bin", ValueOf("-c") ?? "Release", _generatedFramework);

    public string BuiltFolder =>
        new[] { ExpectedFolder, Path.Combine(ExpectedFolder, "..", _framework) }
            .FirstOrDefault(folder => File.Exists(Path.Combine(folder, Name + ".runtimeconfig.json"))) ??
        throw new DriverException($"the build left no program in {ExpectedFolder}");

    private bool HasShortNames => File.Exists(Path.Combine(Folder, "gen.cs"));

    /// <summary>The same for two projects that differ only in their names and cases, and for both builds of one.</summary>
    public string Key()
    {
        var project = new XDocument(_project);
        FrameworkOf(project).Value = _framework;
        project.Descendants().Where(element => element.Name.LocalName is "Reference" or "AssemblyTitle").Remove();
        project.Descendants("ItemGroup").Where(group => !group.HasElements).Remove();
        var arguments = Retargeted(_arguments).Where(
            word => word is not (FindsReferences or "--no-restore") && !word.EndsWith(".csproj", StringComparison.Ordinal));
        return Files.Digest($"{project}\n{string.Join(' ', arguments)}\n{Code?.Head}"
                                .Replace(Folder, "", StringComparison.Ordinal)
                                .Replace(Name, "", StringComparison.Ordinal)
                                .Replace("/" + _generatedFramework, "/" + _framework, StringComparison.Ordinal));
    }

    /// <summary>Makes the project files target what the program does, and gives the arguments to match.</summary>
    public string[] Retarget(string[] arguments)
    {
        foreach (var file in _framework == _generatedFramework ? [] : Directory.GetFiles(Folder, "*.csproj"))
        {
            var project = XDocument.Load(file);
            FrameworkOf(project).Value = _framework;
            project.Save(file);
        }
        return Retargeted(arguments);
    }

    private static XElement FrameworkOf(XDocument project) =>
        project.Descendants().First(element => element.Name.LocalName is "TargetFramework" or "TargetFrameworks");

    private static string? VersionOf(string framework) =>
        CoreFramework().Match(framework) is { Success: true } match ? match.Groups[1].Value : null;

    private string[] Retargeted(string[] arguments) =>
        [.. arguments.Select(word => word == _generatedFramework ? _framework : word)];

    private string? ValueOf(string flag) => _arguments.SkipWhile(word => word != flag).ElementAtOrDefault(1);

    // Most versions target the host's runtime, and that build would not start on an older one.
    private string FrameworkFor(Runtime runtime)
    {
        var program = Path.GetFileNameWithoutExtension(
            _project.Descendants("ProjectReference").First().Attribute("Include")!.Value);
        var settings = Path.Combine(Folder, "..", program + ".runtimeconfig.json");
        var own = File.Exists(settings) ? (string?)JsonNode.Parse(File.ReadAllText(settings))?["runtimeOptions"]?["tfm"] : null;
        own ??= _generatedFramework;
        if (Version.TryParse(VersionOf(own), out var oldest) && runtime.Version < oldest)
            throw new DriverException(runtime.TooOld);
        string?[] unasked = [VersionOf(own), runtime.Version.ToString(2), Environment.Version.ToString(2)];
        if (unasked.Contains(VersionOf(_generatedFramework))) return own;
        throw new DriverException($"a job asks for {_generatedFramework}, and the suite's \"runtime\" for " +
                                  $"{Settings.Runtime}; choose the runtime in one place");
    }

    [GeneratedRegex(@"^net(?:coreapp)?(\d+\.\d+)$")]
    private static partial Regex CoreFramework();
}
