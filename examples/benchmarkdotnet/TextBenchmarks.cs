using BenchmarkDotNet.Attributes;

namespace Words;

[MemoryDiagnoser]
public class TextBenchmarks
{
    private const string Sentence = "the quick brown fox jumps over the lazy dog ";

    private string _text = "";

    [Params(10, 1000)]
    public int Sentences { get; set; }

    [GlobalSetup]
    public void MakeText() => _text = string.Concat(Enumerable.Repeat(Sentence, Sentences));

    [Benchmark]
    public int Count() => Text.Count(_text);

    [Benchmark]
    public string? Longest() => Text.Longest(_text);
}
