import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

/**
 * 4 million objects, each watched by a weak or a phantom reference on a queue. A round fills the empty slots,
 * drops half of the objects at random, collects, and drains both queues.
 */
final class References {
  private static final int SLOT_COUNT = 4_000_000;
  private static final int ROUNDS = 2;

  private record Referent(long id) {}

  private static final class WeakWatch extends WeakReference<Referent> {
    final int slot;

    WeakWatch(Referent referent, ReferenceQueue<Referent> queue, int slot) {
      super(referent, queue);
      this.slot = slot;
    }
  }

  private static final class PhantomWatch extends PhantomReference<Referent> {
    final int slot;

    PhantomWatch(Referent referent, ReferenceQueue<Referent> queue, int slot) {
      super(referent, queue);
      this.slot = slot;
    }
  }

  private final Referent[] referents = new Referent[SLOT_COUNT];
  private final Reference<?>[] watches = new Reference<?>[SLOT_COUNT];
  private final ReferenceQueue<Referent> weakQueue = new ReferenceQueue<>();
  private final ReferenceQueue<Referent> phantomQueue = new ReferenceQueue<>();

  private static boolean isWeak(int slot) {
    return slot % 2 == 0;
  }

  private void fillEmptySlots() {
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
      if (referents[slot] != null) continue;
      Referent referent = new Referent(slot);
      referents[slot] = referent;
      watches[slot] = isWeak(slot) ? new WeakWatch(referent, weakQueue, slot)
                                   : new PhantomWatch(referent, phantomQueue, slot);
    }
  }

  /** Returns a sum, because the order of a queue is the collector's choice. */
  private long dropHalfAndDrain(Random random) throws InterruptedException {
    int weakDropped = 0;
    int phantomDropped = 0;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
      if (random.below(2) == 0) continue;
      referents[slot] = null;
      if (isWeak(slot)) {
        weakDropped++;
      } else {
        phantomDropped++;
      }
    }
    System.gc();
    long sum = 0;
    for (int i = 0; i < weakDropped; i++) sum += Random.scramble(((WeakWatch) weakQueue.remove()).slot);
    for (int i = 0; i < phantomDropped; i++) {
      sum += Random.scramble(((PhantomWatch) phantomQueue.remove()).slot);
    }
    return sum;
  }

  static Checksum run(Meter meter) throws InterruptedException {
    Checksum checksum = new Checksum();
    Random random = new Random();
    meter.start();
    References slots = new References();
    for (int round = 0; round < ROUNDS; round++) {
      slots.fillEmptySlots();
      if (round == 0) meter.atPeak(1);
      checksum.add(slots.dropHalfAndDrain(random));
    }
    meter.stop();
    Reference.reachabilityFence(slots); // a reference that is itself dead is never enqueued
    return checksum;
  }
}
