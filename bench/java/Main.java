import java.util.Set;

/** Runs one workload and prints the same line as the C++ programs. */
public final class Main {
  private static final Set<String> SCALING = Set.of("trees", "gcbench", "splay", "cache", "graph", "threads");

  public static void main(String[] args) throws Exception {
    if (args.length == 0) exitWithUsage();
    int threads = Runtime.getRuntime().availableProcessors();
    int liveMib = 256;
    boolean wantsLiveSize = false;
    for (int i = 1; i < args.length; i++) {
      switch (args[i]) {
        case "--threads" -> threads = numberAt(++i, args);
        case "--scale" -> Meter.scale = numberAt(++i, args);
        case "--live-mib" -> liveMib = numberAt(++i, args);
        case "--live-size" -> wantsLiveSize = true;
        default -> exitWithUsage();
      }
    }

    if (Meter.scale != 1 && !SCALING.contains(args[0])) {
      throw new IllegalArgumentException(args[0] + " has only one scale");
    }

    Meter meter = new Meter(wantsLiveSize);
    Checksum checksum = switch (args[0]) {
      case "trees" -> Trees.run(meter, 1);
      case "gcbench" -> GcBench.run(meter);
      case "splay" -> Splay.run(meter);
      case "cache" -> Cache.run(meter);
      case "graph" -> Graph.run(meter);
      case "threads" -> Trees.run(meter, threads);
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
    // One write, so that a line of a GC log cannot land in the middle.
    System.out.print("checksum " + checksum + meter.figures() + "\n");
  }

  private static int numberAt(int position, String[] args) {
    if (position == args.length) exitWithUsage();
    return Integer.parseInt(args[position]);
  }

  private static void exitWithUsage() {
    System.err.println("usage: java Main WORKLOAD [--threads N] [--scale N] [--live-mib N] [--live-size]");
    System.exit(2);
  }
}
