import java.lang.ref.Reference;

/** Times the same part of a workload as harness/meter.hpp does, which leaves out the JVM's start-up. */
final class Meter {
  private static final long USUAL_NOISE_NANOS = 250_000_000;

  /** Multiplies the live data and the work. Set before a workload's class loads, so its sizes are constants to the JIT. */
  static int scale = 1;

  final boolean wantsLiveSize;
  private long nanos;
  private long cpuNanos;
  private Stalls.Watch watch;
  private Stalls.Watch noise;
  private int arrived;
  private long liveBytes;

  Meter(boolean wantsLiveSize) {
    this.wantsLiveSize = wantsLiveSize;
  }

  void start() {
    cpuNanos = -processCpuNanos();
    nanos = -System.nanoTime();
  }

  void stop() {
    if (watch != null) watch.log().tick();
    nanos += System.nanoTime();
    cpuNanos += processCpuNanos();
  }

  Stalls.Watch startWatched(int threads) throws Exception {
    if (noise == null) measureNoise(threads, USUAL_NOISE_NANOS);
    watch = new Stalls.Watch(threads);
    start();
    watch.log().start();
    return watch;
  }

  void measureNoise(int threads, long durationNanos) throws Exception {
    if (!wantsLiveSize) noise = Stalls.idle(threads, durationNanos);
  }

  /** `held` is what the caller would otherwise have no more use for. */
  void atPeak(int holders, Object... held) {
    if (wantsLiveSize) measureLiveSize(holders);
    Reference.reachabilityFence(held);
  }

  String figures() {
    if (wantsLiveSize) return " live_bytes " + liveBytes;
    return " seconds " + nanos / 1e9 + " cpu_seconds " + cpuNanos / 1e9
        + (watch == null ? "" : watch.summary("stall") + noise.summary("noise"));
  }

  private synchronized void measureLiveSize(int holders) {
    if (++arrived == holders) {
      System.gc();
      liveBytes = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
      notifyAll();
    }
    try {
      while (arrived < holders) wait();
    } catch (InterruptedException interruption) {
      throw new IllegalStateException(interruption);
    }
  }

  private static long processCpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
