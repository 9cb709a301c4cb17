package work;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The benchmarks of work.h for JMH, which lists only methods. */
@State(Scope.Thread)
public class Work {
  // Neither is final, so that both sides compile to the same code.
  private int same = 10;
  private int slowed = System.getenv("SLOW") == null ? 10 : 11;
  private final int[] counts = new int[256];
  private int[] links;
  private long state = 1;
  private byte[] block;

  private long multiply(int steps) {
    long own = state;
    for (int step = 0; step < steps; ++step) own = own * (own | 1) + 1;
    return state = own;
  }

  private long allocate(int steps) {
    for (int step = 0; step < steps; ++step) {
      block = new byte[100];
      java.lang.invoke.VarHandle.releaseFence();
    }
    return block.length;
  }

  private long chase(int steps) {
    if (links == null) {
      links = new int[1 << 20];
      for (int at = 0; at < links.length; ++at) links[at] = (at * 1664525 + 12345) & 0xfffff;
    }
    int at = (int) state;
    for (int step = 0; step < steps; ++step) at = links[at];
    return state = at;
  }

  private long tally(int steps) {
    for (int step = 0; step < steps; ++step) ++counts[step * 37 & 255];
    return counts[0];
  }

  @Benchmark
  public long same_multiply_0() {
    return multiply(1 * same);
  }

  @Benchmark
  public long same_allocate_1() {
    return allocate(1 * same);
  }

  @Benchmark
  public long slowed_chase_2() {
    return chase(1 * slowed);
  }

  @Benchmark
  public long same_tally_3() {
    return tally(30 * same);
  }

  @Benchmark
  public long same_multiply_4() {
    return multiply(100 * same);
  }

  @Benchmark
  public long same_allocate_5() {
    return allocate(10 * same);
  }

  @Benchmark
  public long same_chase_6() {
    return chase(10 * same);
  }

  @Benchmark
  public long slowed_tally_7() {
    return tally(100 * slowed);
  }

  @Benchmark
  public long same_multiply_8() {
    return multiply(5000 * same);
  }

  @Benchmark
  public long same_allocate_9() {
    return allocate(100 * same);
  }

  @Benchmark
  public long same_chase_10() {
    return chase(100 * same);
  }

  @Benchmark
  public long same_tally_11() {
    return tally(5000 * same);
  }

  @Benchmark
  public long slowed_multiply_12() {
    return multiply(70000 * slowed);
  }

  @Benchmark
  public long same_allocate_13() {
    return allocate(5000 * same);
  }

  @Benchmark
  public long same_chase_14() {
    return chase(1000 * same);
  }

  @Benchmark
  public long same_tally_15() {
    return tally(70000 * same);
  }
}
