// Runs a suite's BenchmarkDotNet command on an agent, in the root of the checkout.
//
//   prepare                        Lays out the suite's runtime, if it has one
//   list COMMAND...                Passes on the listing, unless the program measures instead
//   prebuild COMMAND...            Stops the program once it has built its generated projects
//   launch COMMAND...              Measures
//   profile FOLDER COMMAND...      Writes profile.json there
//   jit FOLDER BENCHMARK METHODS COMMAND...
//                                  Writes the JIT's listings of these methods there
//   sdk ARGUMENTS...               For path/dotnet: a command on a generated project
using Perflab.Driver;

try
{
    return args switch
    {
        ["prepare", ..] => Runtime.Prepare(),
        ["list", .. var command] => Steps.List(command),
        ["prebuild", .. var command] => Steps.Prebuild(command),
        ["launch", .. var command] => Steps.Launch(command),
        ["profile", var folder, .. var command] => Inspection.Profile(folder, command),
        ["jit", var folder, var benchmark, var methods, .. var command] =>
            Inspection.Jit(folder, benchmark, methods, command),
        ["sdk", .. var arguments] => SdkCommand.Run(arguments),
        _ => throw new DriverException("unknown command: " + string.Join(' ', args)),
    };
}
catch (Exception error) when (error is DriverException or IOException or UnauthorizedAccessException
                                  or System.ComponentModel.Win32Exception or System.Xml.XmlException)
{
    Console.Error.WriteLine("perflab: " + error.Message);
    return 1;
}
