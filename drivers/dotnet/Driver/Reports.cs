namespace Perflab.Driver;

/// <summary>Gets the reports of a program that ignores --artifacts and --exporters.</summary>
internal static class Reports
{
    private const string TableSuffix = "-report.csv";

    /// <summary>Copies them to the output, unless that has some. False if there are none.</summary>
    public static bool Collect(List<string> exported, string output)
    {
        if (File.Exists(output) || (Directory.Exists(output) &&
                                    Directory.EnumerateFiles(output, "*", SearchOption.AllDirectories).Any(IsReport)))
        {
            return true;
        }
        var reports = exported.Select(Locate).OfType<string>().Where(IsReport).ToList();
        // JSON has the samples, and a table only their summary.
        if (reports.Any(IsJson)) reports.RemoveAll(report => !IsJson(report));
        Directory.CreateDirectory(output);
        foreach (var report in reports)
        {
            var name = Path.GetFileName(report);
            var copy = Path.Combine(output, name);
            if (IsJson(report)) File.Copy(report, copy, overwrite: true);
            else File.WriteAllLines(copy, WithType(File.ReadAllLines(report), name[..^TableSuffix.Length]));
        }
        return reports.Count > 0;
    }

    private static bool IsJson(string path) =>
        path.EndsWith(".json", StringComparison.Ordinal) && !path.EndsWith(".speedscope.json", StringComparison.Ordinal);

    private static bool IsReport(string path) => IsJson(path) || path.EndsWith(TableSuffix, StringComparison.Ordinal);

    // BenchmarkDotNet cuts the working folder off a path, and the first slash off any other.
    private static string? Locate(string printed) => new[] { printed, "/" + printed }.FirstOrDefault(File.Exists);

    // The table of one class names it only in the file's name, and two classes may have like methods.
    private static IEnumerable<string> WithType(string[] table, string type)
    {
        const string First = "Method";
        if (table.Length == 0 || table[0].Length <= First.Length || !table[0].StartsWith(First, StringComparison.Ordinal))
            return table;
        var separator = table[0][First.Length];
        return table.Select((row, at) => (at == 0 ? "Type" : $"\"{type}\"") + separator + row);
    }
}
