/** The twin of harness/checksum.hpp. */
final class Checksum {
  private long value;

  void add(long observed) {
    value = value * 31 + observed;
  }

  long value() {
    return value;
  }

  @Override
  public String toString() {
    return Long.toUnsignedString(value);
  }
}
