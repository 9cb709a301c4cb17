namespace Words;

/// <summary>A small text library to measure.</summary>
public static class Text
{
    public static int Count(string text) => Split(text).Length;

    public static string? Longest(string text) => Split(text).MaxBy(word => word.Length);

    private static string[] Split(string text) =>
        text.Split(' ', StringSplitOptions.RemoveEmptyEntries);
}
