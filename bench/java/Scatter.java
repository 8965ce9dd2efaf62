/** The twin of workloads/scatter.cpp. */
final class Scatter {
  private static final int SLOT_COUNT = 4_000_000;
  private static final int BUSY_SLOT_COUNT = 256;
  private static final int STORES = 72_000_000;
  private static final int STORES_PER_SCATTERED_STORE = 8;
  private static final int STORES_PER_TICK = 256;

  private record Item(long slot, long storedAt) {}

  static Checksum run(Meter meter) throws Exception {
    Random random = new Random();
    Stalls.Log log = meter.startWatched(1).log();
    Item[] items = new Item[SLOT_COUNT];
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
      log.tickEvery(STORES_PER_TICK, slot);
      items[slot] = new Item(slot, 0);
    }

    for (int store = 0; store < STORES; store++) {
      boolean scattered = store % STORES_PER_SCATTERED_STORE == 0;
      int slot = random.below(scattered ? SLOT_COUNT : BUSY_SLOT_COUNT);
      items[slot] = new Item(slot, store);
      log.tickEvery(STORES_PER_TICK, store);
    }
    meter.stop();
    meter.atPeak(1);

    Checksum checksum = new Checksum();
    for (Item item : items) checksum.add(item.slot + item.storedAt);
    return checksum;
  }
}
