using BenchmarkDotNet.Attributes;

namespace Words;

[MemoryDiagnoser]
public class SplitBenchmarks
{
    private string _text = "";

    [Params(10, 1000)]
    public int Sentences { get; set; }

    [GlobalSetup]
    public void MakeText() => _text = string.Concat(Enumerable.Repeat("the quick brown fox jumps ", Sentences));

    [Benchmark]
    public string[] Split() => Text.Split(_text);
}

[MemoryDiagnoser]
public class DictionaryBenchmarks
{
    private readonly string[] _dictionary = [.. Enumerable.Range(1000, 500).Select(number => $"word{number}")];

    [Benchmark]
    public bool LookUp() => Text.IsKnown(_dictionary, "word1400");
}
