import java.util.Arrays;

/** The twin of workloads/cache.cpp. Texts are byte arrays: a String would cost Java one more object each. */
final class Cache {
  private static final int KEY_COUNT = Meter.scale * 250_000;
  private static final int KEY_BITS = Integer.SIZE - Integer.numberOfLeadingZeros(KEY_COUNT);
  private static final int SEGMENTS = Meter.scale;
  private static final int BUCKETS_PER_SEGMENT = 1 << 18;
  private static final int OPERATIONS = Meter.scale * 21_000_000;
  private static final int OPERATIONS_PER_TICK = 64;

  private static final class Entry {
    Entry next;
    final byte[] text;
    final int key;

    Entry(int key, byte[] text) {
      this.key = key;
      this.text = text;
    }
  }

  private static final class Table {
    private final Entry[] buckets = new Entry[SEGMENTS * BUCKETS_PER_SEGMENT];

    void insert(Entry entry) {
      int bucket = bucketOf(entry.key);
      entry.next = buckets[bucket];
      buckets[bucket] = entry;
    }

    void replace(Entry entry) {
      int bucket = bucketOf(entry.key);
      Entry previous = null;
      Entry stale = buckets[bucket];
      while (stale.key != entry.key) {
        previous = stale;
        stale = stale.next;
      }
      entry.next = stale.next;
      if (previous == null) {
        buckets[bucket] = entry;
      } else {
        previous.next = entry;
      }
    }

    Entry find(int key) {
      Entry entry = buckets[bucketOf(key)];
      while (entry.key != key) entry = entry.next;
      return entry;
    }

    private static int bucketOf(int key) {
      long hash = Random.scramble(key);
      return Random.reduce(hash, SEGMENTS) * BUCKETS_PER_SEGMENT + ((int) hash & (BUCKETS_PER_SEGMENT - 1));
    }
  }

  private static Entry makeEntry(int key, Random random) {
    int sizeClass = 8 << random.below(5);
    byte[] text = new byte[sizeClass + random.below(sizeClass)];
    Arrays.fill(text, (byte) ('a' + random.below(26)));
    return new Entry(key, text);
  }

  private static int skewedKey(Random random) {
    return random.below(KEY_COUNT >> random.below(KEY_BITS));
  }

  static Checksum run(Meter meter) throws Exception {
    Checksum checksum = new Checksum();
    Random random = new Random();
    Stalls.Log log = meter.startWatched(1).log();
    Table table = new Table();
    for (int key = 0; key < KEY_COUNT; key++) {
      log.tickEvery(OPERATIONS_PER_TICK, key);
      table.insert(makeEntry(key, random));
    }

    for (int operation = 0; operation < OPERATIONS; operation++) {
      log.tickEvery(OPERATIONS_PER_TICK, operation);
      if (operation % 5 == 0) {
        table.replace(makeEntry(random.below(KEY_COUNT), random));
      } else {
        byte[] text = table.find(skewedKey(random)).text;
        checksum.add(text.length + text[text.length - 1]);
      }
    }
    meter.stop();
    meter.atPeak(1, table);
    return checksum;
  }
}
