import java.util.*;
import java.util.concurrent.*;

/** Each list has the elements "a" and "b", and each map takes "a" to 1 and "b" to 2. */
class Containers {
  enum Colour { RED, GREEN { } }

  record Key(int shelf, String title, Colour colour) {}

  static class Odd extends ArrayList<String> {
    int size = 99;
  }

  /** All collide, so that their bin becomes a tree. */
  record Colliding(int number) {
    @Override
    public int hashCode() {
      return 0;
    }
  }

  static final List<Collection<String>> lists = new ArrayList<>();
  static final List<Map<String, Integer>> maps = new ArrayList<>();
  static final List<Map<Colliding, Integer>> trees = List.of(new HashMap<>(), new ConcurrentHashMap<>());
  static final Map<Key, StringBuilder> books = new HashMap<>();
  static final Map<Colour, Character> letters = new EnumMap<>(Map.of(Colour.GREEN, 'g'));
  static final float[] ratios = {0.1f, Float.NaN};
  static final long largest = Long.MAX_VALUE;

  static void setUp() {
    lists.addAll(List.of(new ArrayList<>(), new Odd(), new Vector<>(), new LinkedList<>(), new ArrayDeque<>(2),
        new PriorityQueue<>(), new HashSet<>(), new LinkedHashSet<>(), new TreeSet<>(), new CopyOnWriteArrayList<>(),
        new CopyOnWriteArraySet<>(), new ArrayBlockingQueue<>(2), new LinkedBlockingQueue<>(), new LinkedBlockingDeque<>(),
        new PriorityBlockingQueue<>(), new ConcurrentLinkedQueue<>(), new ConcurrentLinkedDeque<>(),
        new LinkedTransferQueue<>(), new ConcurrentSkipListSet<>(), ConcurrentHashMap.newKeySet(),
        Collections.newSetFromMap(new WeakHashMap<>()), Collections.synchronizedList(new ArrayList<>())));
    for (Collection<String> list : lists) {
      list.addAll(List.of("gone", "a"));
      list.remove("gone");
      list.add("b");
    }
    lists.addAll(List.of(List.of("a", "b"), Set.of("a", "b"), Arrays.asList("a", "b"), List.of("a", "b").stream().toList()));

    maps.addAll(List.of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(), new Hashtable<>(), new WeakHashMap<>(),
        new IdentityHashMap<>(), new ConcurrentHashMap<>(), new ConcurrentSkipListMap<>(),
        Collections.synchronizedMap(new HashMap<>())));
    for (Map<String, Integer> map : maps) {
      map.putAll(Map.of("a", 1, "b", 2, "gone", 3));
      map.remove("gone");
    }
    maps.addAll(List.of(Map.of("a", 1, "b", 2), Collections.unmodifiableMap(maps.get(0))));

    for (var tree : trees) for (int i = 0; i < 40; i++) tree.put(new Colliding(i), i);
    books.put(new Key(7, "Gr\u00f6\u00dfe\u001b", Colour.GREEN), new StringBuilder(100).append("\u65e5\u672c"));
  }
}
