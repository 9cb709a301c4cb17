using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Running;

BenchmarkSwitcher.FromAssembly(typeof(Suite.Work).Assembly).Run(args);

namespace Suite
{
    /// <summary>The benchmarks of work.h for BenchmarkDotNet, which lists only methods.</summary>
    public class Work
    {
        // Neither is a constant, so that both sides compile to the same code.
        private readonly int _same = 10;
        private readonly int _slowed = Environment.GetEnvironmentVariable("SLOW") == null ? 10 : 11;
        private readonly int[] _counts = new int[256];
        private int[]? _links;
        private long _state = 1;
        private byte[] _block = [];

        [Benchmark]
        public long SameMultiply0() => Multiply(1 * _same);

        [Benchmark]
        public long SameAllocate1() => Allocate(1 * _same);

        [Benchmark]
        public long SlowedChase2() => Chase(1 * _slowed);

        [Benchmark]
        public long SameTally3() => Tally(30 * _same);

        [Benchmark]
        public long SameMultiply4() => Multiply(100 * _same);

        [Benchmark]
        public long SameAllocate5() => Allocate(10 * _same);

        [Benchmark]
        public long SameChase6() => Chase(10 * _same);

        [Benchmark]
        public long SlowedTally7() => Tally(100 * _slowed);

        [Benchmark]
        public long SameMultiply8() => Multiply(5000 * _same);

        [Benchmark]
        public long SameAllocate9() => Allocate(100 * _same);

        [Benchmark]
        public long SameChase10() => Chase(100 * _same);

        [Benchmark]
        public long SameTally11() => Tally(5000 * _same);

        [Benchmark]
        public long SlowedMultiply12() => Multiply(70000 * _slowed);

        [Benchmark]
        public long SameAllocate13() => Allocate(5000 * _same);

        [Benchmark]
        public long SameChase14() => Chase(1000 * _same);

        [Benchmark]
        public long SameTally15() => Tally(70000 * _same);

        private long Multiply(int steps)
        {
            var own = _state;
            for (var step = 0; step < steps; ++step) own = (own * (own | 1)) + 1;
            return _state = own;
        }

        private long Allocate(int steps)
        {
            for (var step = 0; step < steps; ++step) _block = new byte[100];
            return _block.Length;
        }

        private long Chase(int steps)
        {
            var links = _links ??= [.. Enumerable.Range(0, 1 << 20).Select(at => ((at * 1664525) + 12345) & 0xfffff)];
            var at = (int)_state;
            for (var step = 0; step < steps; ++step) at = links[at];
            return _state = at;
        }

        private long Tally(int steps)
        {
            for (var step = 0; step < steps; ++step) ++_counts[(step * 37) & 255];
            return _counts[0];
        }
    }
}
