package words;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@State(Scope.Benchmark)
public class WordsBenchmark {
  @Param({"10", "1000"})
  public int sentences;

  private String text;

  @Setup
  public void makeText() {
    text = "the quick brown fox jumps over the lazy dog ".repeat(sentences);
  }

  @Benchmark
  public int count() {
    return Words.count(text);
  }

  @Benchmark
  public String longest() {
    return Words.longest(text);
  }
}
