using System;
using BenchmarkDotNet.Attributes;

namespace Runtimes
{
    public class Uris
    {
        private readonly string _address = "https://example.com/docs/page?section=2";

        [Benchmark]
        public Uri Construct() => new Uri(_address);
    }
}
