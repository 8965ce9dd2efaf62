/** The twin of workloads/queue.cpp. */
final class Queue {
  private static final int QUEUE_LENGTH = 2_000_000;
  private static final int ELEMENTS = 40_000_000;
  private static final int ELEMENTS_PER_TICK = 1024;

  private static final class Link {
    Link next;
    final long value;

    Link(long value) {
      this.value = value;
    }
  }

  private Link beforeFirst = new Link(0);
  private Link last = beforeFirst;

  private void push(long value) {
    Link link = new Link(value);
    last.next = link;
    last = link;
  }

  private long pop() {
    Link first = beforeFirst.next;
    beforeFirst.next = null;
    beforeFirst = first;
    return first.value;
  }

  static Checksum run(Meter meter) throws Exception {
    Checksum checksum = new Checksum();
    Stalls.Log log = meter.startWatched(1).log();
    Queue queue = new Queue();
    for (int element = 0; element < ELEMENTS; element++) {
      queue.push(element);
      if (element >= QUEUE_LENGTH) checksum.add(queue.pop());
      log.tickEvery(ELEMENTS_PER_TICK, element);
    }
    meter.stop();
    meter.atPeak(1);

    for (int i = 0; i < QUEUE_LENGTH; i++) checksum.add(queue.pop());
    return checksum;
  }
}
