import java.util.Arrays;

/** The twin of workloads/bytes.cpp. */
final class Bytes {
  private static final int WINDOW_SIZE = 500_000;
  private static final int LAPS = 24;
  private static final int SLOTS_PER_TICK = 256;
  private static final int MAX_LENGTH = 127;

  private static byte[] makeBytes(Random random) {
    byte[] bytes = new byte[1 + random.below(MAX_LENGTH)];
    Arrays.fill(bytes, (byte) bytes.length);
    return bytes;
  }

  private static byte lastByte(byte[] bytes) {
    return bytes[bytes[0] - 1];
  }

  static Checksum run(Meter meter) throws Exception {
    Checksum checksum = new Checksum();
    Random random = new Random();
    Stalls.Log log = meter.startWatched(1).log();
    byte[][] window = new byte[WINDOW_SIZE][];
    for (int lap = 0; lap < LAPS; lap++) {
      for (int slot = 0; slot < WINDOW_SIZE; slot++) {
        if (window[slot] != null) checksum.add(lastByte(window[slot]));
        window[slot] = makeBytes(random);
        log.tickEvery(SLOTS_PER_TICK, slot);
      }
    }
    meter.stop();
    meter.atPeak(1, (Object) window);
    return checksum;
  }
}
