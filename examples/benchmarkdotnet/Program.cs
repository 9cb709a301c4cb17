using BenchmarkDotNet.Running;

// perflab lists and selects benchmarks through these arguments.
BenchmarkSwitcher.FromAssembly(typeof(Program).Assembly).Run(args);
