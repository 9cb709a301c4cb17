using System.Text.RegularExpressions;

namespace Perflab.Driver;

/// <summary>The program that BenchmarkDotNet generates: a Main, then a class for each case. No I/O.</summary>
/// <param name="Head">What comes before the classes.</param>
/// <param name="Classes">By a case's number, its classes, as if that number were 0.</param>
/// <param name="Tail">What comes after them.</param>
internal sealed partial record GeneratedCode(string Head, Dictionary<string, string> Classes, string Tail)
{
    private const string ClassEnd = "\n    }";

    /// <summary>By a case's number, what tells it from every other.</summary>
    public Dictionary<string, string> Digests { get; } = Classes.ToDictionary(one => one.Key, one => Files.Digest(one.Value));

    public string Text =>
        Head + string.Join("\n    ", Classes.Select(one => ClassName().Replace(one.Value, "${kind}_" + one.Key))) + Tail;

    /// <summary>Null if it is not of that shape.</summary>
    public static GeneratedCode? Parse(string code)
    {
        var starts = ClassStart().Matches(code).DistinctBy(start => start.Groups["number"].Value).ToList();
        var classes = new Dictionary<string, string>();
        var end = 0;
        for (var at = 0; at < starts.Count; ++at)
        {
            var text = code[starts[at].Index..(at + 1 < starts.Count ? starts[at + 1].Index : code.Length)];
            var length = text.LastIndexOf(ClassEnd, StringComparison.Ordinal);
            if (length < 0) return null;
            end = starts[at].Index + length + ClassEnd.Length;
            classes[starts[at].Groups["number"].Value] = ClassName().Replace(code[starts[at].Index..end], "${kind}_0");
        }
        return starts.Count == 0 ? null : new GeneratedCode(code[..starts[0].Index], classes, code[end..]);
    }

    /// <summary>One program with the cases of them all, which must have one head.</summary>
    public static GeneratedCode Join(List<GeneratedCode> all) =>
        new(all[0].Head,
            all.SelectMany(code => code.Classes.Values).Select((text, number) => KeyValuePair.Create($"{number}", text)).ToDictionary(),
            all[0].Tail);

    [GeneratedRegex(@"\bpublic [a-z ]*class Runn(?:able|er)_(?<number>\d+)\b")]
    private static partial Regex ClassStart();

    [GeneratedRegex(@"\b(?<kind>Runnable|Runner|FieldsContainer|FieldsRef)_\d+\b")]
    private static partial Regex ClassName();
}
