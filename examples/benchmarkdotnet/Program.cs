using BenchmarkDotNet.Running;

// perflab lists and selects benchmarks through these arguments. Without a filter, BenchmarkSwitcher
// would ask at the console which to run.
string[] arguments = args.Contains("--filter") ? args : [.. args, "--filter", "*"];
BenchmarkSwitcher.FromAssembly(typeof(Program).Assembly).Run(arguments);
