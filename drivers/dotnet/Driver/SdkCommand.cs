namespace Perflab.Driver;

/// <summary>
/// Answers the restore, build and publish commands that BenchmarkDotNet gives in a generated project's
/// folder. Commands are put off for as long as an earlier build can stand in for their outcome.
/// </summary>
internal static class SdkCommand
{
    /// <summary>Set for a host that will be stopped before it measures.</summary>
    public const string BuildLaterVariable = "PERFLAB_DOTNET_BUILD_LATER";

    private const string PutOffFile = "perflab-commands.txt";

    public static int Run(string[] arguments)
    {
        var folder = Environment.CurrentDirectory;
        File.AppendAllLines(PutOffFile, [string.Join('\0', arguments)]);
        Note("project", folder, folder);
        try
        {
            return arguments[0] == "restore" ? 0 : Answer(new GeneratedProject(folder, arguments), arguments[0]);
        }
        catch (DriverException error)
        {
            Note("error", folder, error.Message);
            throw;
        }
    }

    /// <summary>
    /// Builds what was left for later in these folders. On a runtime that is newer than itself,
    /// BenchmarkDotNet may generate a project for every case, so like projects are built as one.
    /// </summary>
    public static void BuildLeft(IEnumerable<string> folders)
    {
        var projects = folders.Where(folder => File.Exists(Path.Combine(folder, PutOffFile)))
                              .Select(folder => new GeneratedProject(folder, PutOff(folder)[^1]))
                              .Where(project => project.Code != null && new BuildCache(project.Key()).Find(project.Code) == null);
        foreach (var alike in projects.GroupBy(project => project.Key()))
        {
            var code = GeneratedCode.Join([.. alike.Select(project => project.Code!)]);
            File.WriteAllText(alike.First().CodeFile, code.Text);
            Build(alike.First(), code, new BuildCache(alike.Key));
        }
    }

    private static int Answer(GeneratedProject project, string verb)
    {
        if (verb != "build" || project.Code is not { } code) return CatchUp(project);
        var cache = new BuildCache(project.Key());
        var later = Environment.GetEnvironmentVariable(BuildLaterVariable) != null && !project.HasTwoBuilds;
        if (!later && cache.Find(code) == null)
        {
            var status = project.IsMainBuild ? Build(project, code, cache) : CatchUp(project);
            if (status != 0 || !project.IsMainBuild) return status;
        }
        Redirect(project, cache.Find(code) ?? []);
        return 0;
    }

    private static int Build(GeneratedProject project, GeneratedCode code, BuildCache cache)
    {
        var status = CatchUp(project);
        if (status != 0) return status;
        cache.Add(code, project.BuiltFolder, project.Name + ".dll");
        // BenchmarkDotNet shows this command's output only if it fails.
        Note("built", project.Folder, $"{code.Classes.Count}");
        return 0;
    }

    // For Host. BenchmarkDotNet builds its projects side by side, so each has a file of its own.
    private static void Note(string what, string folder, string line) =>
        File.WriteAllText(Path.Combine(Settings.Scratch, what + Path.GetFileName(folder)), line);

    private static string[][] PutOff(string folder) =>
        [.. File.ReadAllLines(Path.Combine(folder, PutOffFile)).Select(command => command.Split('\0'))];

    private static int CatchUp(GeneratedProject project)
    {
        var commands = PutOff(project.Folder);
        File.Delete(Path.Combine(project.Folder, PutOffFile));
        var program = new FileInfo(Path.Combine(project.ExpectedFolder, project.Name + ".dll"));
        if (program.Exists && program.Length == 0) program.Delete();
        return commands.Select(command => Sdk.Run(project.Retarget(command), project.Folder))
                       .FirstOrDefault(status => status != 0);
    }

    // For path/dotnet. BenchmarkDotNet itself only checks that its program exists.
    private static void Redirect(GeneratedProject project, Dictionary<string, string[]> cases)
    {
        var folder = Directory.CreateDirectory(Path.Combine(project.ExpectedFolder, "perflab-cases")).FullName;
        foreach (var (number, built) in cases) File.WriteAllLines(Path.Combine(folder, number), built);
        File.AppendAllText(Path.Combine(project.ExpectedFolder, project.Name + ".dll"), "");
    }
}
