import java.util.Arrays;

/** The twin of workloads/persistent.cpp. */
final class Persistent {
  private static final int KEY_COUNT = 1_000_000;
  private static final int KEPT_VERSIONS = 4;
  private static final int VERSIONS = 36;
  private static final int UPDATES_PER_VERSION = 40_000;
  private static final int READS_PER_VERSION = 1_000;
  private static final int KEYS_PER_TICK = 1024;
  private static final int OPERATIONS_PER_TICK = 8;

  private record Node(int key, int value, Node left, Node right) {}

  private static Node build(int firstKey, int endKey, Stalls.Log log) {
    if (firstKey == endKey) return null;
    int middle = (firstKey + endKey) / 2;
    Node left = build(firstKey, middle, log);
    log.tickEvery(KEYS_PER_TICK, middle);
    Node right = build(middle + 1, endKey, log);
    return new Node(middle, middle, left, right);
  }

  private static Node withValue(Node node, int key, int value) {
    Node left = key < node.key ? withValue(node.left, key, value) : node.left;
    Node right = key > node.key ? withValue(node.right, key, value) : node.right;
    return new Node(node.key, key == node.key ? value : node.value, left, right);
  }

  private static int valueOf(Node tree, int key) {
    Node node = tree;
    while (node.key != key) node = key < node.key ? node.left : node.right;
    return node.value;
  }

  static Checksum run(Meter meter) throws Exception {
    Checksum checksum = new Checksum();
    Random random = new Random();
    Stalls.Log log = meter.startWatched(1).log();
    Node newest = build(0, KEY_COUNT, log);
    Node[] kept = new Node[KEPT_VERSIONS];
    Arrays.fill(kept, newest);

    for (int version = 0; version < VERSIONS; version++) {
      int oldest = version % KEPT_VERSIONS;
      for (int i = 0; i < READS_PER_VERSION; i++) {
        checksum.add(valueOf(kept[oldest], random.below(KEY_COUNT)));
        log.tickEvery(OPERATIONS_PER_TICK, i);
      }
      kept[oldest] = newest;
      for (int i = 0; i < UPDATES_PER_VERSION; i++) {
        newest = withValue(newest, random.below(KEY_COUNT), i);
        log.tickEvery(OPERATIONS_PER_TICK, i);
      }
    }
    meter.stop();
    meter.atPeak(1, newest, kept);
    return checksum;
  }
}
