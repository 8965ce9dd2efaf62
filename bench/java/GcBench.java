/** The twin of workloads/gcbench.cpp. */
final class GcBench {
  private static final int SCALE = Meter.scale;
  private static final int STRETCH_DEPTH = 21;
  private static final int KEPT_DEPTH = 19;
  private static final int MIN_DEPTH = 4;
  private static final int MAX_DEPTH = 18;
  private static final int ARRAY_LENGTH = SCALE * 4_000_000;
  private static final int ELEMENTS_PER_TICK = 8192;

  private static final class Node {
    Node left;
    Node right;
    final long height;

    Node(int height) {
      this.height = height;
    }

    Node(int height, Node left, Node right) {
      this.left = left;
      this.right = right;
      this.height = height;
    }
  }

  private static int nodesInTree(int depth) {
    return (2 << depth) - 1;
  }

  private static void addChildren(Node parent, int depth) {
    parent.left = new Node(depth - 1);
    parent.right = new Node(depth - 1);
  }

  private static void grow(Node parent, int depth) {
    if (depth == 0) return;
    addChildren(parent, depth);
    grow(parent.left, depth - 1);
    grow(parent.right, depth - 1);
  }

  private static void growWatched(Node parent, int depth, Stalls.Log log) {
    if (TreeTicks.tickIfSmall(depth, log)) {
      grow(parent, depth);
      return;
    }
    addChildren(parent, depth);
    growWatched(parent.left, depth - 1, log);
    growWatched(parent.right, depth - 1, log);
  }

  private static Node buildTopDown(int depth, Stalls.Log log) {
    Node tree = new Node(depth);
    growWatched(tree, depth, log);
    return tree;
  }

  private static Node assemble(int depth) {
    if (depth == 0) return new Node(depth);
    Node left = assemble(depth - 1);
    Node right = assemble(depth - 1);
    return new Node(depth, left, right);
  }

  private static Node buildBottomUp(int depth, Stalls.Log log) {
    if (TreeTicks.tickIfSmall(depth, log)) return assemble(depth);
    Node left = buildBottomUp(depth - 1, log);
    Node right = buildBottomUp(depth - 1, log);
    return new Node(depth, left, right);
  }

  private static long sumLeftSpine(Node tree) {
    long sum = 0;
    for (Node node = tree; node != null; node = node.left) sum += node.height;
    return sum;
  }

  private static long sumAll(Node node) {
    return node.left != null ? node.height + sumAll(node.left) + sumAll(node.right) : node.height;
  }

  private static long sumWatched(Node node, int depth, Stalls.Log log) {
    if (TreeTicks.tickIfSmall(depth, log)) return sumAll(node);
    return node.height + sumWatched(node.left, depth - 1, log) + sumWatched(node.right, depth - 1, log);
  }

  private static long sumNewForest(boolean topDown, int trees, int depth, Meter meter, Stalls.Log log) {
    Node tree = topDown ? buildTopDown(depth, log) : buildBottomUp(depth, log);
    if (trees == 1 && depth == STRETCH_DEPTH) meter.atPeak(1);
    long inOthers = trees > 1 ? sumNewForest(topDown, trees - 1, depth, meter, log) : 0;
    return inOthers + sumLeftSpine(tree);
  }

  private static void buildPassingForests(boolean topDown, int depth, Meter meter, Stalls.Log log, Checksum checksum) {
    int forests = 2 * nodesInTree(STRETCH_DEPTH) / nodesInTree(depth);
    int period = TreeTicks.forestsPerTick(SCALE, depth);
    for (int i = 0; i < forests; i++) {
      checksum.add(sumNewForest(topDown, SCALE, depth, meter, log));
      log.tickEvery(period, i);
    }
  }

  static Checksum run(Meter meter) throws Exception {
    Checksum checksum = new Checksum();
    Stalls.Log log = meter.startWatched(1).log();
    checksum.add(sumNewForest(false, SCALE, STRETCH_DEPTH, meter, log));

    Node[] keptTrees = new Node[SCALE];
    for (int i = 0; i < SCALE; i++) keptTrees[i] = buildTopDown(KEPT_DEPTH, log);
    double[] keptArray = new double[ARRAY_LENGTH];
    for (int i = 0; i < ARRAY_LENGTH; i++) {
      log.tickEvery(ELEMENTS_PER_TICK, i);
      keptArray[i] = 0.5 * i;
    }

    for (int depth = MIN_DEPTH; depth <= MAX_DEPTH; depth += 2) {
      buildPassingForests(true, depth, meter, log, checksum);
      buildPassingForests(false, depth, meter, log, checksum);
    }

    for (Node tree : keptTrees) checksum.add(sumWatched(tree, KEPT_DEPTH, log));
    checksum.add((long) keptArray[ARRAY_LENGTH - 1]);
    meter.stop();
    return checksum;
  }
}
