import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The twin of harness/stalls.hpp. */
final class Stalls {
  /**
   * One thread's. All that it writes is outside the heap, where it gives the collector nothing to do, and where
   * the collector cannot move it into another thread's cache line.
   */
  static final class Log {
    private static final long SHORTEST_STALL_NANOS = 100_000;
    private static final int LAST_READING = 0;
    private static final int COUNT = 1;
    private static final int FIRST_STALL = 2;

    private LongBuffer words = allocate(1 << 14);

    void start() {
      words.put(LAST_READING, System.nanoTime());
    }

    /** A branch on the gap would be compiled as never taken, and the first stall would discard the caller's code. */
    void tick() {
      long now = System.nanoTime();
      long gap = now - words.get(LAST_READING);
      int count = (int) words.get(COUNT);
      if (FIRST_STALL + count == words.capacity()) words = allocate(2 * words.capacity()).put(words.rewind());
      words.put(FIRST_STALL + count, gap);
      words.put(COUNT, count + ((SHORTEST_STALL_NANOS - gap) >>> 63));
      words.put(LAST_READING, now);
    }

    void tickEvery(int period, int step) {
      if ((step & (period - 1)) == 0) tick();
    }

    private static LongBuffer allocate(int capacity) {
      return ByteBuffer.allocateDirect(capacity * Long.BYTES).order(ByteOrder.nativeOrder()).asLongBuffer();
    }

    private LongStream lengths() {
      return IntStream.range(0, (int) words.get(COUNT)).mapToLong(i -> words.get(FIRST_STALL + i));
    }
  }

  interface Share {
    long run(int thread, Log log);
  }

  static final class Watch {
    private final Log[] logs;

    Watch(int threads) {
      logs = new Log[threads];
      Arrays.setAll(logs, thread -> new Log());
      log().start();
    }

    int threads() {
      return logs.length;
    }

    Log log() {
      return logs[0];
    }

    long[] runShares(Share share) throws Exception {
      log().tick();
      List<FutureTask<Long>> tasks = new ArrayList<>();
      for (int i = 0; i < threads(); i++) {
        int thread = i;
        tasks.add(new FutureTask<>(() -> run(share, thread)));
        if (thread != 0) new Thread(tasks.get(thread)).start();
      }
      tasks.get(0).run();
      long[] results = new long[threads()];
      for (int thread = 0; thread < threads(); thread++) results[thread] = tasks.get(thread).get();
      log().start();
      return results;
    }

    /** In the words of the program's output. */
    String summary(String name) {
      long[] sorted = Arrays.stream(logs).flatMapToLong(Log::lengths).sorted().toArray();
      return " " + name + "_count " + sorted.length + " " + name + "_p99 " + secondsAt(99, sorted) + " " + name
          + "_longest " + secondsAt(100, sorted);
    }

    private long run(Share share, int thread) {
      logs[thread].start();
      long result = share.run(thread, logs[thread]);
      logs[thread].tick();
      return result;
    }
  }

  static Watch idle(int threads, long nanos) throws Exception {
    Share spin = (thread, log) -> {
      for (long end = System.nanoTime() + nanos; System.nanoTime() < end; ) log.tick();
      return 0;
    };
    Watch watch = new Watch(threads);
    watch.runShares(spin);
    return watch;
  }

  private static double secondsAt(int percent, long[] sorted) {
    return sorted.length == 0 ? 0 : sorted[(int) (((long) sorted.length * percent - 1) / 100)] / 1e9;
  }
}
