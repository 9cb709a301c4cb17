using System.Linq;
using BenchmarkDotNet.Attributes;

namespace Runtimes
{
    /// <summary>
    /// The inner loop of a toy block cipher. Like IDEA, it mixes 16-bit words by addition, by exclusive
    /// or, and by multiplication modulo 65537. It is here for the JIT, and protects nothing.
    /// </summary>
    public class Cipher
    {
        private readonly ushort[] _keys = Words(32);
        private readonly ushort[] _plain = Words(1024);
        private readonly ushort[] _secret = new ushort[1024];

        [Benchmark]
        public ushort[] Encrypt()
        {
            for (var at = 0; at < _plain.Length; at += 2)
            {
                var left = _plain[at];
                var right = _plain[at + 1];
                for (var key = 0; key < _keys.Length; key += 2)
                {
                    var mixed = Multiply((ushort)(right + _keys[key]), _keys[key + 1]);
                    (left, right) = (right, (ushort)(left ^ mixed));
                }
                _secret[at] = left;
                _secret[at + 1] = right;
            }
            return _secret;
        }

        private static ushort[] Words(int count) =>
            Enumerable.Range(1, count).Select(number => (ushort)(number * 40503)).ToArray();

        // 0 stands for 65536, so that every word has an inverse.
        private static ushort Multiply(ushort one, ushort other) =>
            (ushort)((one == 0 ? 65536UL : one) * (other == 0 ? 65536UL : other) % 65537);
    }
}
