namespace Perflab.Driver;

/// <summary>The steps of a job that measures. Each gives its exit status.</summary>
internal static class Steps
{
    public static int List(string[] command)
    {
        using var listing = new StringWriter();
        var host = new Host(command) { Output = listing, Until = transcript => transcript.IsMeasuring };
        if (host.Run() is not { } status) return 0;
        Console.Write(listing);
        return status;
    }

    /// <summary>Never fails: a launch builds whatever this has not, and reports what is wrong.</summary>
    public static int Prebuild(string[] command)
    {
        try
        {
            var later = new Dictionary<string, string> { [SdkCommand.BuildLaterVariable] = "1" };
            new Host(command) { Variables = later, Until = transcript => transcript.IsMeasuring }.Run();
        }
        catch (DriverException error)
        {
            Console.Error.WriteLine(error.Message);
        }
        return 0;
    }

    public static int Launch(string[] command) => Launch(new Host(command));

    public static int Launch(Host host)
    {
        if (host.Run() is not { } status) return 0;
        // The reports give no cause, and only the end of the log reaches the controller.
        foreach (var failure in host.Transcript.Failures) Console.Error.WriteLine(failure);
        if (Settings.Output is not { } output || Reports.Collect(host.Transcript.Reports, output)) return status;
        Files.RemoveTree(output);
        throw new DriverException(
            host.Transcript.IsMeasuring
                ? "BenchmarkDotNet wrote no JSON or CSV report; pass the program's arguments on to it"
                : "BenchmarkDotNet ran no benchmark");
    }
}
