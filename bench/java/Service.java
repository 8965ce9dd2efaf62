import java.util.Arrays;

/** The twin of workloads/service.cpp. The runner has the heap touched, with -XX:+AlwaysPreTouch. */
final class Service {
  private static final int BYTES_PER_RECORD = 252;
  private static final int NAME_LENGTH = 16;
  private static final int ITEMS_PER_RECORD = 8;
  private static final int REQUESTS_PER_BATCH = 8;
  private static final int BATCHES_PER_RECORD = 2;
  private static final int WARM_UP_DIVISOR = 32;
  private static final long NOISE_NANOS_PER_MIB = 4_000_000;

  private record Item(Item next, int quantity, long price) {}

  private record Record(byte[] name, Item items, long key) {}

  private record Line(Line next, Item item, long amount) {}

  private record Response(Line lines, byte[] name, long key) {}

  private record Share(Record[] table, int first, int size) {
    int pick(Random random) {
      return first + random.below(size);
    }
  }

  private static Record makeRecord(Random random) {
    long key = random.next();
    byte[] name = new byte[NAME_LENGTH];
    Arrays.fill(name, (byte) ('a' + Random.reduce(key, 26)));
    Item items = null;
    for (int i = 0; i < ITEMS_PER_RECORD; i++) items = new Item(items, i + 1, random.below(10_000));
    return new Record(name, items, key);
  }

  private static Response respond(Record record) {
    byte[] name = record.name.clone();
    Line lines = null;
    for (Item item = record.items; item != null; item = item.next) {
      lines = new Line(lines, item, item.quantity * item.price);
    }
    return new Response(lines, name, record.key);
  }

  private static long digest(Response response) {
    long sum = response.key + response.name[0];
    for (Line line = response.lines; line != null; line = line.next) sum += line.amount + line.item.quantity;
    return sum;
  }

  private static long serveBatch(Share share, long seed) {
    Random random = new Random(seed);
    long sum = 0;
    for (int request = 0; request < REQUESTS_PER_BATCH; request++) {
      sum += digest(respond(share.table[share.pick(random)]));
    }
    int place = share.pick(random);
    share.table[place] = makeRecord(random);
    return sum;
  }

  private static long serve(Share share, int batches, long seed, Stalls.Log log) {
    Checksum checksum = new Checksum();
    long last = System.nanoTime();
    for (int batch = 0; batch < batches; batch++) {
      checksum.add(serveBatch(share, Random.scramble(seed + batch)));
      last = log.tick(last);
    }
    return checksum.value();
  }

  private static Stalls.Watched serveOnThreads(Record[] table, int threads, int batches, long seed,
                                               Checksum checksum) throws Exception {
    int shareSize = table.length / threads;
    long[] sums = new long[threads];
    Stalls.Watched watched = Stalls.watch(threads, (thread, log) -> {
      int first = thread * shareSize;
      sums[thread] = serve(new Share(table, first, shareSize), batches, seed + first, log);
    });
    for (long sum : sums) checksum.add(sum);
    return watched;
  }

  static Checksum run(Meter meter, int threads, int liveMib) throws Exception {
    int records = (int) (((long) liveMib << 20) / BYTES_PER_RECORD);
    int timedBatches = BATCHES_PER_RECORD * (records / threads);
    String noise = Stalls.measureNoise(threads, liveMib * NOISE_NANOS_PER_MIB);

    Record[] table = new Record[records];
    Random random = new Random();
    for (int place = 0; place < records; place++) table[place] = makeRecord(random);

    Checksum checksum = new Checksum();
    serveOnThreads(table, threads, timedBatches / WARM_UP_DIVISOR, random.next(), checksum);
    meter.report(serveOnThreads(table, threads, timedBatches, random.next(), checksum), noise);
    return checksum;
  }
}
