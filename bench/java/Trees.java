/** The twin of workloads/trees.cpp. */
final class Trees {
  private static final int SCALE = Meter.scale;
  private static final int DEPTH_STEP = 4;
  private static final int MAX_DEPTH = 20;
  private static final int CROWDING = 4;
  private static final int HOLDERS_PER_LAP = 5;

  private record Node(Node left, Node right) {}

  private static Node build(int depth) {
    if (depth == 0) return new Node(null, null);
    Node left = build(depth - 1);
    Node right = build(depth - 1);
    return new Node(left, right);
  }

  private static long count(Node node) {
    return node.left != null ? 1 + count(node.left) + count(node.right) : 1;
  }

  private static Node buildWatched(int depth, Stalls.Log log) {
    if (TreeTicks.tickIfSmall(depth, log)) return build(depth);
    Node left = buildWatched(depth - 1, log);
    Node right = buildWatched(depth - 1, log);
    return new Node(left, right);
  }

  private static long countWatched(Node node, int depth, Stalls.Log log) {
    if (TreeTicks.tickIfSmall(depth, log)) return count(node);
    return 1 + countWatched(node.left, depth - 1, log) + countWatched(node.right, depth - 1, log);
  }

  private static long countNewForest(int trees, int depth, Stalls.Log log) {
    Node tree = buildWatched(depth, log);
    long inOthers = trees > 1 ? countNewForest(trees - 1, depth, log) : 0;
    return inOthers + countWatched(tree, depth, log);
  }

  private static Node[] buildLargestForest(int trees, Stalls.Log log) {
    Node[] forest = new Node[trees];
    for (int i = 0; i < trees; i++) forest[i] = buildWatched(MAX_DEPTH, log);
    return forest;
  }

  private static int treesOfDepth(int depth) {
    return 1 << (24 - depth);
  }

  private static long countShare(int worker, int workers, Meter meter, Stalls.Log log) {
    int holders = Math.min(workers, treesOfDepth(MAX_DEPTH));
    if (meter.wantsLiveSize && worker < holders) meter.atPeak(holders, (Object) buildLargestForest(SCALE, log));
    long nodes = 0;
    for (int lap = 0; lap <= holders / HOLDERS_PER_LAP; lap++) {
      for (int depth = DEPTH_STEP; depth <= MAX_DEPTH; depth += DEPTH_STEP) {
        int period = TreeTicks.forestsPerTick(SCALE, depth);
        for (int index = worker, step = 0; index < treesOfDepth(depth); index += workers, step++) {
          nodes += countNewForest(SCALE, depth, log);
          log.tickEvery(period, step);
        }
      }
    }
    return nodes;
  }

  static Checksum run(Meter meter, int workers) throws Exception {
    Checksum checksum = new Checksum();
    Stalls.Share share = (worker, log) -> countShare(worker, workers, meter, log); // linked before the clock starts
    Stalls.Watch watch = meter.startWatched(workers);
    Node[] kept = buildLargestForest(SCALE, watch.log());
    long nodes = 0;
    for (long inShare : watch.runShares(share)) nodes += inShare;
    checksum.add(nodes);
    for (Node tree : kept) checksum.add(countWatched(tree, MAX_DEPTH, watch.log()));
    meter.stop();
    return checksum;
  }

  static Checksum runCrowd(Meter meter, int threads) throws Exception {
    return run(meter, CROWDING * threads);
  }
}
