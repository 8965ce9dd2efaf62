/** The twin of workloads/tree_ticks.hpp. */
final class TreeTicks {
  private static final int TICK_DEPTH = 10;

  static boolean tickIfSmall(int depth, Stalls.Log log) {
    if (depth == TICK_DEPTH) log.tick();
    return depth <= TICK_DEPTH;
  }

  static int forestsPerTick(int trees, int depth) {
    return Integer.highestOneBit(Math.max(1, ((1 << TICK_DEPTH) >> depth) / trees));
  }
}
