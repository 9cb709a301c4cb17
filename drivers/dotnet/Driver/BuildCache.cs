namespace Perflab.Driver;

/// <summary>The builds of generated projects that have one key. A build can run any of its cases.</summary>
internal sealed class BuildCache(string key)
{
    private const string IndexName = "perflab-cases.txt";

    private readonly string _folder = Path.Combine(Settings.State, "builds", key);

    /// <summary>By a case's number in this code, its number in a build and that build's program. Null unless each has one.</summary>
    public Dictionary<string, string[]>? Find(GeneratedCode code)
    {
        var known = new Dictionary<string, string[]>();
        foreach (var build in Directory.Exists(_folder) ? Directory.GetDirectories(_folder).Order().ToArray() : [])
        {
            foreach (var line in Files.LinesIfAny(Path.Combine(build, IndexName)))
            {
                if (line.Split(' ', 3) is [var digest, var number, var program])
                    known.TryAdd(digest, [number, Path.Combine(build, program)]);
            }
        }
        return code.Digests.Values.All(known.ContainsKey)
                   ? code.Digests.ToDictionary(one => one.Key, one => known[one.Value])
                   : null;
    }

    public void Add(GeneratedCode code, string binaries, string program)
    {
        // Earlier builds sort first, so that a case stays with one build.
        var build = Path.Combine(_folder, $"{DateTime.UtcNow.Ticks}-{Environment.ProcessId}");
        Files.CopyTree(binaries, build);
        // The index comes last and whole, since the agent may be stopped at any moment.
        var index = Path.Combine(build, IndexName);
        File.WriteAllLines(index + ".new", code.Digests.Select(one => $"{one.Value} {one.Key} {program}"));
        File.Move(index + ".new", index);
    }
}
