/** The twin of workloads/splay.cpp. */
final class Splay {
  private static final int KEY_COUNT = Meter.scale * 100_000;
  private static final int STEPS = Meter.scale * 1_600_000;
  private static final int STEPS_PER_TICK = 4;
  private static final int PAYLOAD_DEPTH = 3;

  private record Payload(long tag, Payload left, Payload right) {}

  private static Payload buildPayload(int depth, long tag) {
    if (depth == 0) return new Payload(tag, null, null);
    Payload left = buildPayload(depth - 1, 2 * tag);
    Payload right = buildPayload(depth - 1, 2 * tag + 1);
    return new Payload(tag, left, right);
  }

  private static long sumTags(Payload payload) {
    return payload.left != null ? payload.tag + sumTags(payload.left) + sumTags(payload.right) : payload.tag;
  }

  private static final class Node {
    Node left;
    Node right;
    final Payload payload;
    final long key;

    Node(long key, Payload payload) {
      this.key = key;
      this.payload = payload;
    }
  }

  private static final class SplayTree {
    private Node root;
    private final Node sideTrees = new Node(0, null);

    void insert(long key, Payload payload) {
      Node node = new Node(key, payload);
      if (root != null) {
        Node nearest = splay(root, key);
        if (key < nearest.key) {
          node.left = nearest.left;
          nearest.left = null;
          node.right = nearest;
        } else {
          node.right = nearest.right;
          nearest.right = null;
          node.left = nearest;
        }
      }
      root = node;
    }

    Payload removeNear(long key) {
      Node removed = splay(root, key);
      if (removed.left != null) {
        root = splay(removed.left, removed.key);
        root.right = removed.right;
      } else {
        root = removed.right;
      }
      return removed.payload;
    }

    private static Node rotateRight(Node top) {
      Node child = top.left;
      top.left = child.right;
      child.right = top;
      return child;
    }

    private static Node rotateLeft(Node top) {
      Node child = top.right;
      top.right = child.left;
      child.left = top;
      return child;
    }

    private Node splay(Node top, long key) {
      Node lastSmaller = sideTrees;
      Node lastLarger = sideTrees;
      while (key != top.key) {
        if (key < top.key) {
          if (top.left != null && key < top.left.key) top = rotateRight(top);
          if (top.left == null) break;
          lastLarger.left = top;
          lastLarger = top;
          top = top.left;
        } else {
          if (top.right != null && key > top.right.key) top = rotateLeft(top);
          if (top.right == null) break;
          lastSmaller.right = top;
          lastSmaller = top;
          top = top.right;
        }
      }
      lastSmaller.right = top.left;
      lastLarger.left = top.right;
      top.left = sideTrees.right;
      top.right = sideTrees.left;
      return top;
    }
  }

  static Checksum run(Meter meter) throws Exception {
    Checksum checksum = new Checksum();
    Stalls.Log log = meter.startWatched(1).log();
    SplayTree tree = new SplayTree();
    for (int step = 0; step < KEY_COUNT + STEPS; step++) {
      long key = Random.scramble(step) >>> 1;
      if (step >= KEY_COUNT) checksum.add(sumTags(tree.removeNear(key)));
      tree.insert(key, buildPayload(PAYLOAD_DEPTH, key));
      log.tickEvery(STEPS_PER_TICK, step);
    }
    meter.stop();
    meter.atPeak(1, tree);
    return checksum;
  }
}
