namespace Perflab.Driver;

/// <summary>What the controller, or the driver of this launch, has put in the environment.</summary>
internal static class Settings
{
    /// <summary>A folder in the build's workspace, which lasts as long as that.</summary>
    public static string State => Find("PERFLAB_DOTNET_STATE") ??
                                  throw new DriverException("this is for an agent to run");

    /// <summary>The suite's "runtime", if any.</summary>
    public static string? Runtime => Find("PERFLAB_DOTNET_RUNTIME");

    /// <summary>Where the result must go. Null if it is the standard output.</summary>
    public static string? Output => Find("PERFLAB_DOTNET_OUTPUT");

    /// <summary>A folder that lasts for one launch.</summary>
    public static string Scratch => Path.Combine(State, "scratch");

    /// <summary>The installation that has the SDK.</summary>
    public static string MachineRoot => Path.GetDirectoryName(Environment.ProcessPath)!;

    /// <summary>The folder of perflab-dotnet.sh.</summary>
    public static string Home => Path.GetFullPath(Path.Combine(AppContext.BaseDirectory, "../../.."));

    private static string? Find(string name) =>
        Environment.GetEnvironmentVariable(name) is { Length: > 0 } value ? value : null;
}
