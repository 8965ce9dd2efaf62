/** Times the same part of a workload as harness/meter.hpp does, which leaves out the JVM's start-up. */
final class Meter {
  private long startedNanos;
  private long elapsedNanos;
  private String stallLines = "";

  void start() {
    startedNanos = System.nanoTime();
  }

  void stop() {
    elapsedNanos = System.nanoTime() - startedNanos;
  }

  void report(Stalls.Watched work, String noise) {
    elapsedNanos = work.elapsedNanos();
    stallLines = "cpu_seconds " + work.cpuNanos() / 1e9 + "\nstalls " + work.stalls() + "\nnoise " + noise + "\n";
  }

  String lines() {
    return "seconds " + elapsedNanos / 1e9 + "\n" + stallLines;
  }
}
