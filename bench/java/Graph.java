/** The twin of workloads/graph.cpp. */
final class Graph {
  private static final int NODE_COUNT = Meter.scale * 500_000;
  private static final int STEPS = Meter.scale * 15_000_000;
  private static final int STEPS_PER_SAMPLE = 16;
  private static final int STEPS_PER_TICK = 64;
  private static final int NODES_PER_TICK = 256;

  private static final class Node {
    Node first;
    Node second;
    final long id;

    Node(long id) {
      this.id = id;
    }
  }

  private final Node[] nodes = new Node[NODE_COUNT];
  private final Random random = new Random();
  private long nextId;

  private Graph(Stalls.Log log) {
    for (int slot = 0; slot < NODE_COUNT; slot++) {
      log.tickEvery(NODES_PER_TICK, slot);
      nodes[slot] = new Node(nextId++);
    }
    for (int slot = 0; slot < NODE_COUNT; slot++) {
      log.tickEvery(NODES_PER_TICK, slot);
      connect(nodes[slot]);
    }
  }

  private void replaceNode() {
    Node arriving = new Node(nextId++);
    connect(arriving);
    int slot = random.below(NODE_COUNT);
    Node leaving = nodes[slot];
    leaving.first = null;
    leaving.second = null;
    nodes[slot] = arriving;
  }

  private void rewireEdge() {
    Node source = anyNode();
    source.first = anyNode();
  }

  private long followEdges() {
    Node source = anyNode();
    return source.first.id + source.second.id;
  }

  private Node anyNode() {
    return nodes[random.below(NODE_COUNT)];
  }

  private void connect(Node node) {
    node.first = anyNode();
    node.second = anyNode();
  }

  static Checksum run(Meter meter) throws Exception {
    Checksum checksum = new Checksum();
    Stalls.Log log = meter.startWatched(1).log();
    Graph graph = new Graph(log);
    for (int step = 0; step < STEPS; step++) {
      graph.replaceNode();
      graph.rewireEdge();
      if (step % STEPS_PER_SAMPLE == 0) checksum.add(graph.followEdges());
      log.tickEvery(STEPS_PER_TICK, step);
    }
    meter.stop();
    meter.atPeak(1, graph);
    return checksum;
  }
}
