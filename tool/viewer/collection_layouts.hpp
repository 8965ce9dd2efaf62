// Where each known collection keeps its entries. A class has several rows if its versions differ.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tenure::viewer {

enum class Form : std::uint8_t {
  array,         // a ring that starts at `extra`, if there is one
  sparse_array,  // the same, with null for a free slot
  pairs,         // keys and values by turns
  two_arrays,    // the keys are in `extra`
  buckets,       // of nodes with `next`; while they are being moved, also in `extra`
  linked,        // nodes that lead on through `extra`
  tree,
  fields,    // one element, or with `extra` two
  one_pair,  // the value is in `extra`
  wrapper,
  key_set,  // of the map that it wraps
};

struct CollectionLayout {
  std::string_view class_name;
  Form form;
  std::string_view store;
  std::string_view count = {};
  std::string_view extra = {};
};

// clang-format off
inline constexpr auto collection_layouts = std::to_array<CollectionLayout>({
    {"java.util.ArrayList", Form::array, "elementData", "size"},
    {"java.util.ArrayList", Form::array, "array", "size"},
    {"java.util.Vector", Form::array, "elementData", "elementCount"},
    {"java.util.Arrays$ArrayList", Form::array, "a"},
    {"java.util.PriorityQueue", Form::array, "queue", "size"},
    {"java.util.ArrayDeque", Form::sparse_array, "elements", "", "head"},
    {"java.util.TaskQueue", Form::sparse_array, "queue", "size"},
    {"java.util.LinkedList", Form::linked, "first", "size", "next"},
    {"java.util.LinkedHashMap", Form::linked, "head", "size", "after"},
    {"java.util.HashMap", Form::buckets, "table", "size"},
    {"java.util.Properties", Form::wrapper, "map"},
    {"java.util.Hashtable", Form::buckets, "table", "count"},
    {"java.util.WeakHashMap", Form::buckets, "table", "size"},
    {"java.util.IdentityHashMap", Form::pairs, "table", "size"},
    {"java.util.EnumMap", Form::two_arrays, "vals", "size", "keyUniverse"},
    {"java.util.TreeMap", Form::tree, "root", "size"},
    {"java.util.HashSet", Form::key_set, "map"},
    {"java.util.HashSet", Form::key_set, "backingMap"},
    {"java.util.TreeSet", Form::key_set, "m"},
    {"java.util.Collections$SetFromMap", Form::key_set, "m"},
    {"java.util.Collections$SynchronizedCollection", Form::wrapper, "c"},
    {"java.util.Collections$SynchronizedMap", Form::wrapper, "m"},
    {"java.util.Collections$UnmodifiableCollection", Form::wrapper, "c"},
    {"java.util.Collections$UnmodifiableMap", Form::wrapper, "m"},
    {"java.util.Collections$SingletonList", Form::fields, "element"},
    {"java.util.Collections$SingletonSet", Form::fields, "element"},
    {"java.util.Collections$SingletonMap", Form::one_pair, "k", "", "v"},
    {"java.util.ImmutableCollections$List12", Form::fields, "e0", "", "e1"},
    {"java.util.ImmutableCollections$Set12", Form::fields, "e0", "", "e1"},
    {"java.util.ImmutableCollections$Map1", Form::one_pair, "k0", "", "v0"},
    {"java.util.ImmutableCollections$ListN", Form::array, "elements"},
    {"java.util.ImmutableCollections$SetN", Form::sparse_array, "elements", "size"},
    {"java.util.ImmutableCollections$MapN", Form::pairs, "table", "size"},
    {"java.util.concurrent.ConcurrentHashMap", Form::buckets, "table", "baseCount", "nextTable"},
    {"java.util.concurrent.ConcurrentHashMap$KeySetView", Form::key_set, "map"},
    {"java.util.concurrent.ConcurrentSkipListMap", Form::linked, "head", "", "next"},
    {"java.util.concurrent.ConcurrentSkipListSet", Form::key_set, "m"},
    {"java.util.concurrent.CopyOnWriteArrayList", Form::array, "array"},
    {"java.util.concurrent.CopyOnWriteArrayList", Form::array, "elements"},
    {"java.util.concurrent.CopyOnWriteArraySet", Form::wrapper, "al"},
    {"java.util.concurrent.ArrayBlockingQueue", Form::array, "items", "count", "takeIndex"},
    {"java.util.concurrent.PriorityBlockingQueue", Form::array, "queue", "size"},
    {"java.util.concurrent.DelayQueue", Form::wrapper, "q"},
    {"java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue", Form::array, "queue", "size"},
    {"java.util.concurrent.LinkedBlockingQueue", Form::linked, "head", "count", "next"},
    {"java.util.concurrent.LinkedBlockingDeque", Form::linked, "first", "count", "next"},
    {"java.util.concurrent.ConcurrentLinkedQueue", Form::linked, "head", "", "next"},
    {"java.util.concurrent.ConcurrentLinkedDeque", Form::linked, "head", "", "next"},
    {"java.util.concurrent.LinkedTransferQueue", Form::linked, "head", "", "next"},
    {"java.lang.ThreadLocal$ThreadLocalMap", Form::buckets, "table", "size"},
    {"android.util.ArrayMap", Form::pairs, "mArray", "mSize"},
    {"android.util.ArraySet", Form::array, "mArray", "mSize"},
    {"android.util.LruCache", Form::wrapper, "map"},
    {"android.util.SparseArray", Form::two_arrays, "mValues", "mSize", "mKeys"},
    {"android.util.SparseIntArray", Form::two_arrays, "mValues", "mSize", "mKeys"},
    {"android.util.SparseBooleanArray", Form::two_arrays, "mValues", "mSize", "mKeys"},
    {"android.util.LongSparseArray", Form::two_arrays, "mValues", "mSize", "mKeys"},
    {"androidx.collection.SimpleArrayMap", Form::pairs, "mArray", "mSize"},
    {"androidx.collection.SimpleArrayMap", Form::pairs, "array", "size"},
    {"androidx.collection.SparseArrayCompat", Form::two_arrays, "mValues", "mSize", "mKeys"},
    {"androidx.collection.SparseArrayCompat", Form::two_arrays, "values", "size", "keys"},
    {"tenure::Vector", Form::wrapper, "storage"},
    {"tenure::HashMap", Form::wrapper, "storage"},
    {"tenure::LruCache", Form::wrapper, "storage"},
    {"tenure::SoftCache", Form::wrapper, "storage"},
});
// clang-format on

}  // namespace tenure::viewer
