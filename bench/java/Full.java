/** The twin of workloads/full.cpp. */
final class Full {
  private static final int LIST_COUNT = 65_536;
  private static final int CELLS_PER_LIST = 384;

  private static final class Cell {
    Cell next;
    Cell previous;
    final long id;
    long ballast0, ballast1, ballast2, ballast3;

    Cell(long id) {
      this.id = id;
    }
  }

  private static Cell buildList(long firstId) {
    Cell head = new Cell(firstId);
    Cell tail = head;
    for (int i = 1; i < CELLS_PER_LIST; i++) {
      tail.next = new Cell(firstId + i);
      tail.next.previous = tail;
      tail = tail.next;
    }
    return head;
  }

  private static void unlinkAThird(Cell head, Random random) {
    Cell kept = head;
    while (kept.next != null) {
      if (random.below(3) == 0) {
        kept.next = kept.next.next;
        if (kept.next != null) kept.next.previous = kept;
      } else {
        kept = kept.next;
      }
    }
  }

  private static void addLinks(Cell head, Checksum checksum) {
    for (Cell cell = head.next; cell != null; cell = cell.next) checksum.add(cell.id + cell.previous.id);
  }

  static Checksum run(Meter meter) {
    Cell[] lists = new Cell[LIST_COUNT];
    for (int i = 0; i < LIST_COUNT; i++) lists[i] = buildList((long) i * CELLS_PER_LIST);
    System.gc();
    Random random = new Random();
    for (Cell head : lists) unlinkAThird(head, random);

    meter.start();
    System.gc();
    meter.stop();
    meter.atPeak(1);

    Checksum checksum = new Checksum();
    for (Cell head : lists) addLinks(head, checksum);
    return checksum;
  }
}
