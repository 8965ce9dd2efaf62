import java.util.Arrays;

/** The twin of workloads/service.cpp. */
final class Service {
  private static final int BYTES_PER_RECORD = 508;
  private static final int TEXT_LENGTH = 272;
  private static final int ITEMS_PER_RECORD = 8;
  private static final int REQUESTS_PER_VISIT = 4;
  private static final int VISITS_PER_BATCH = 2;
  private static final int BATCHES_PER_TICK = 4;
  private static final int BATCHES_PER_RECORD = 2;
  private static final int WARM_UP_DIVISOR = 32;
  private static final long NOISE_NANOS = 1_000_000_000;

  private record Item(Item next, int quantity, long price) {}

  private record Record(byte[] text, Item items, long key) {}

  private record Line(Line next, Item item, long amount) {}

  private record Response(Line lines, byte[] text, long key) {}

  private record Share(Record[] table, int first, int size) {
    int pick(Random random) {
      return first + random.below(size);
    }
  }

  private static Record makeRecord(Random random) {
    long key = random.next();
    byte[] text = new byte[TEXT_LENGTH];
    Arrays.fill(text, (byte) ('a' + Random.reduce(key, 26)));
    Item items = null;
    for (int i = 0; i < ITEMS_PER_RECORD; i++) items = new Item(items, i + 1, random.below(10_000));
    return new Record(text, items, key);
  }

  private static Response respond(Record record) {
    byte[] text = record.text.clone();
    Line lines = null;
    for (Item item = record.items; item != null; item = item.next) {
      lines = new Line(lines, item, item.quantity * item.price);
    }
    return new Response(lines, text, record.key);
  }

  private static long digest(Response response) {
    long sum = response.key + response.text[0];
    for (Line line = response.lines; line != null; line = line.next) sum += line.amount + line.item.quantity;
    return sum;
  }

  private static long serveBatch(Share share, long seed) {
    Random random = new Random(seed);
    long sum = 0;
    for (int visit = 0; visit < VISITS_PER_BATCH; visit++) {
      Record record = share.table[share.pick(random)];
      for (int request = 0; request < REQUESTS_PER_VISIT; request++) sum += digest(respond(record));
    }
    int place = share.pick(random);
    share.table[place] = makeRecord(random);
    return sum;
  }

  private static long serve(Share share, int batches, long seed, Stalls.Log log) {
    Checksum checksum = new Checksum();
    for (int batch = 0; batch < batches; batch++) {
      checksum.add(serveBatch(share, Random.scramble(seed + batch)));
      log.tickEvery(BATCHES_PER_TICK, batch);
    }
    return checksum.value();
  }

  private static void serveOnThreads(Record[] table, Stalls.Watch watch, int batches, long seed, Checksum checksum)
      throws Exception {
    int shareSize = table.length / watch.threads();
    long[] sums = watch.runShares((thread, log) -> {
      int first = thread * shareSize;
      return serve(new Share(table, first, shareSize), batches, seed + first, log);
    });
    for (long sum : sums) checksum.add(sum);
  }

  static Checksum run(Meter meter, int threads, int liveMib) throws Exception {
    int records = (int) (((long) liveMib << 20) / BYTES_PER_RECORD);
    int timedBatches = BATCHES_PER_RECORD * (records / threads);
    meter.measureNoise(threads, NOISE_NANOS);

    Record[] table = new Record[records];
    Random random = new Random();
    for (int place = 0; place < records; place++) table[place] = makeRecord(random);
    meter.atPeak(1, (Object) table);
    Checksum checksum = new Checksum();
    if (meter.wantsLiveSize) return checksum;

    serveOnThreads(table, new Stalls.Watch(threads), timedBatches / WARM_UP_DIVISOR, random.next(), checksum);
    serveOnThreads(table, meter.startWatched(threads), timedBatches, random.next(), checksum);
    meter.stop();
    return checksum;
  }
}
