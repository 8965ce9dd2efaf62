import java.util.Arrays;

/** The twin of workloads/service.cpp. The runner has the heap touched, with -XX:+AlwaysPreTouch. */
final class Service {
  private static final int BYTES_PER_RECORD = 132;
  private static final int NAME_LENGTH = 16;
  private static final int ITEMS_PER_RECORD = 3;
  private static final int READS_PER_REQUEST = 2;
  private static final int REQUESTS_PER_REPLACEMENT = 8;
  private static final int REQUESTS_PER_BATCH = 16;
  private static final int WARM_UP_DIVISOR = 32;
  private static final long NOISE_NANOS_PER_MIB = 4_000_000;

  private record Item(Item next, int quantity, long price) {}

  private record Record(byte[] name, Item items, long key) {}

  private record Line(Line next, Item item, long amount) {}

  private static final class Response {
    Line lines;
    byte[] names;
    long tag;
  }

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

  private static Response respond(Share share, Random random) {
    Response response = new Response();
    byte[] names = new byte[READS_PER_REQUEST * NAME_LENGTH];
    Line lines = null;
    for (int read = 0; read < READS_PER_REQUEST; read++) {
      Record record = share.table[share.pick(random)];
      response.tag += record.key;
      System.arraycopy(record.name, 0, names, read * NAME_LENGTH, NAME_LENGTH);
      for (Item item = record.items; item != null; item = item.next) {
        lines = new Line(lines, item, item.quantity * item.price);
      }
    }
    response.lines = lines;
    response.names = names;
    return response;
  }

  private static long digest(Response response) {
    long sum = response.tag + response.names[0] + response.names[NAME_LENGTH];
    for (Line line = response.lines; line != null; line = line.next) sum += line.amount + line.item.quantity;
    return sum;
  }

  private static long serveBatch(Share share, long seed) {
    Random random = new Random(seed);
    long sum = 0;
    for (int request = 0; request < REQUESTS_PER_BATCH; request++) {
      sum += digest(respond(share, random));
      if (request % REQUESTS_PER_REPLACEMENT == 0) {
        int place = share.pick(random);
        share.table[place] = makeRecord(random);
      }
    }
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
    int shareSize = records / threads;
    String noise = Stalls.measureNoise(threads, liveMib * NOISE_NANOS_PER_MIB);

    Record[] table = new Record[records];
    Random random = new Random();
    for (int place = 0; place < records; place++) table[place] = makeRecord(random);

    Checksum checksum = new Checksum();
    serveOnThreads(table, threads, shareSize / WARM_UP_DIVISOR, random.next(), checksum);
    meter.report(serveOnThreads(table, threads, shareSize, random.next(), checksum), noise);
    return checksum;
  }
}
