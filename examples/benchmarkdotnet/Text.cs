namespace Words;

/// <summary>A small text library to measure.</summary>
public static class Text
{
    public static string[] Split(string text) => text.Split(' ', StringSplitOptions.RemoveEmptyEntries);

    /// <summary>The dictionary is in ordinal order.</summary>
    public static bool IsKnown(string[] dictionary, string word)
    {
        return Array.BinarySearch(dictionary, word, StringComparer.Ordinal) >= 0;
    }
}
