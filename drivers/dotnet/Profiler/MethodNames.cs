using System.Text;

namespace Perflab.Profiler;

internal static class MethodNames
{
    /// <summary>For where no module is known.</summary>
    public static bool IsOfFramework(string type) => type.Split('.', '+')[0] is "System" or "Microsoft" or "Internal" or "Interop";

    /// <summary>"Space.List`1[System.Int32].Add(!0)" as "Space.List`1.Add", so that overloads count as one.</summary>
    public static string Plain(string full)
    {
        var plain = new StringBuilder();
        var depth = 0;
        foreach (var character in full.TakeWhile(character => character != '('))
        {
            if (character == '[') ++depth;
            if (depth == 0) plain.Append(character);
            if (character == ']') --depth;
        }
        return plain.ToString();
    }
}
