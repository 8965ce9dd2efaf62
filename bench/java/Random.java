/** SplitMix64, drawing the same sequence as harness/random.hpp. */
final class Random {
  private long state;

  Random() {}

  Random(long seed) {
    state = seed;
  }

  static long scramble(long bits) {
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }

  static int reduce(long bits, int bound) {
    return (int) (((bits >>> 32) * bound) >>> 32);
  }

  long next() {
    state += 0x9e3779b97f4a7c15L;
    return scramble(state);
  }

  int below(int bound) {
    return reduce(next(), bound);
  }
}
