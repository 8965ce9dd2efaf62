import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Between two dumps, a large cache replaces all its entries, and three small leaks grow. */
class Shop {
  record Receipt(List<byte[]> lines) {}

  record Customer(List<Long> visits) {}

  record Event(Event previous, long time) {}

  static final Map<Integer, Session> cache = new LinkedHashMap<>();
  static final List<Receipt> receipts = new ArrayList<>();
  static final Map<Integer, Customer> customers = new HashMap<>();
  static Event latest;
  static int requests;

  static void setUp() {
    for (int i = 0; i < 100; i++) customers.put(i, new Customer(new ArrayList<>()));
    goOn();
  }

  static void goOn() {
    for (int i = 0; i < 4000; i++) {
      cache.put(requests, new Session());
      cache.remove(requests++ - 4000);
      receipts.add(new Receipt(new ArrayList<>(List.of(new byte[200]))));
      for (int j = 0; j < 6; j++) customers.get(i % 100).visits().add(1000L + i);
      for (int j = 0; j < 4; j++) latest = new Event(latest, i);
    }
  }
}
