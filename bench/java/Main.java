/** Runs one workload and prints the same lines as the C++ programs. */
public final class Main {
  public static void main(String[] args) throws Exception {
    if (args.length % 2 == 0) exitWithUsage();
    int threads = Runtime.getRuntime().availableProcessors();
    int liveMib = 256;
    for (int i = 1; i < args.length; i += 2) {
      switch (args[i]) {
        case "--threads" -> threads = Integer.parseInt(args[i + 1]);
        case "--live-mib" -> liveMib = Integer.parseInt(args[i + 1]);
        default -> exitWithUsage();
      }
    }

    Meter meter = new Meter();
    Checksum checksum = switch (args[0]) {
      case "trees" -> Trees.runAlone(meter);
      case "gcbench" -> GcBench.run(meter);
      case "splay" -> Splay.run(meter);
      case "cache" -> Cache.run(meter);
      case "graph" -> Graph.run(meter);
      case "threads" -> Trees.runOnThreads(meter, threads);
      case "persistent" -> Persistent.run(meter);
      case "scatter" -> Scatter.run(meter);
      case "bytes" -> Bytes.run(meter);
      case "queue" -> Queue.run(meter);
      case "crowd" -> Trees.runCrowd(meter, threads);
      case "service" -> Service.run(meter, threads, liveMib);
      case "full" -> Full.run(meter);
      case "references" -> References.run(meter);
      default -> throw new IllegalArgumentException("no workload named " + args[0]);
    };
    // One write, so that a line of the GC log cannot land in the middle.
    System.out.print("checksum " + checksum + "\n" + meter.lines());
  }

  private static void exitWithUsage() {
    System.err.println("usage: java Main WORKLOAD [--threads N] [--live-mib N]");
    System.exit(2);
  }
}
