using System.Numerics;
using BenchmarkDotNet.Attributes;

namespace Runtimes
{
    public class Quaternions
    {
        private readonly Quaternion _from = Quaternion.CreateFromYawPitchRoll(0.1f, 0.2f, 0.3f);
        private readonly Quaternion _to = Quaternion.CreateFromYawPitchRoll(1.1f, 0.7f, -0.4f);

        [Benchmark]
        public Quaternion MultiplyAndDivide() => _from * _to / _from;

        [Benchmark]
        public Quaternion Slerp() => Quaternion.Slerp(_from, _to, 0.25f);
    }
}
