import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The twin of harness/stalls.hpp. */
final class Stalls {
  /** One thread's. It records outside the heap, where it gives the collector nothing to do. */
  static final class Log {
    private static final long SHORTEST_STALL_NANOS = 100_000;
    private static final int CAPACITY = 1 << 20;

    private final LongBuffer stalls = ByteBuffer.allocateDirect(CAPACITY * Long.BYTES).asLongBuffer();

    /** The caller keeps the last reading: the collector could move two threads' fields into one cache line. */
    long tick(long lastNanos) {
      long now = System.nanoTime();
      if (now - lastNanos > SHORTEST_STALL_NANOS) stalls.put(now - lastNanos);
      return now;
    }

    private LongStream lengths() {
      return IntStream.range(0, stalls.position()).mapToLong(stalls::get);
    }
  }

  interface Work {
    void run(int thread, Log log);
  }

  /** The stalls are in the words of the program's output. */
  record Watched(String stalls, long elapsedNanos, long cpuNanos) {}

  static Watched watch(int threads, Work work) throws Exception {
    Log[] logs = new Log[threads];
    Arrays.setAll(logs, thread -> new Log());
    List<FutureTask<Void>> others = new ArrayList<>();
    for (int i = 1; i < threads; i++) {
      int thread = i;
      others.add(new FutureTask<>(() -> work.run(thread, logs[thread]), null));
    }

    long cpuNanosBefore = processCpuNanos();
    long started = System.nanoTime();
    for (FutureTask<Void> other : others) new Thread(other).start();
    work.run(0, logs[0]);
    for (FutureTask<Void> other : others) other.get();
    long elapsedNanos = System.nanoTime() - started;
    long cpuNanos = processCpuNanos() - cpuNanosBefore;
    return new Watched(summarize(logs), elapsedNanos, cpuNanos);
  }

  static String measureNoise(int threads, long nanos) throws Exception {
    return watch(threads, (thread, log) -> {
      long last = System.nanoTime();
      for (long end = last + nanos; last < end; ) last = log.tick(last);
    }).stalls();
  }

  private static long processCpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  private static String summarize(Log[] logs) {
    long[] sorted = Arrays.stream(logs).flatMapToLong(Log::lengths).sorted().toArray();
    return sorted.length + " p50 " + secondsAt(50, sorted) + " p99 " + secondsAt(99, sorted) + " longest "
        + secondsAt(100, sorted);
  }

  private static double secondsAt(int percent, long[] sorted) {
    return sorted.length == 0 ? 0 : sorted[(int) (((long) sorted.length * percent - 1) / 100)] / 1e9;
  }
}
