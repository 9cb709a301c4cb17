using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using BenchmarkDotNet.Attributes;

namespace Runtimes
{
    /// <summary>Two reasons for the runtime to walk a stack.</summary>
    public class Stacks
    {
        private readonly int _depth = 200;

        /// <summary>The collector looks for references in every frame.</summary>
        [Benchmark]
        public int Collect() => Descend(_depth, () =>
        {
            GC.Collect(0);
            return 0;
        });

        [Benchmark]
        public int Trace() => Descend(_depth, () => new StackTrace().FrameCount);

        // The sum keeps the call from becoming a jump.
        [MethodImpl(MethodImplOptions.NoInlining)]
        private static int Descend(int depth, Func<int> atBottom) =>
            depth == 0 ? atBottom() : Descend(depth - 1, atBottom) + 1;
    }
}
