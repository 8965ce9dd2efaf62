// Threads that leak, hold leaks or run out of memory.
import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

class Waiting {
  static final Executor threadForEach = task -> new Thread(task).start();

  static void forever() {
    new Semaphore(0).acquireUninterruptibly();
  }

  /** Returns when each of `count` tasks has done its work, after which it never ends. */
  static void after(Runnable work, int count, Executor executor) throws InterruptedException {
    CountDownLatch done = new CountDownLatch(count);
    for (int i = 0; i < count; i++) {
      executor.execute(() -> {
        work.run();
        done.countDown();
        forever();
      });
    }
    done.await();
  }
}

class Heartbeats {
  static void setUp() throws InterruptedException {
    int[] number = {0};
    Waiting.after(() -> {}, 320, task -> new Thread(task, "heartbeat-" + number[0]++).start());
  }
}

class StuckTasks {
  static void setUp() throws InterruptedException {
    Waiting.after(() -> {}, 320, Executors.newCachedThreadPool());
  }
}

class BusyPool {
  static void setUp() throws InterruptedException {
    Waiting.after(() -> {}, 320, Executors.newFixedThreadPool(320));
  }
}

class PoolPerRequest {
  static void setUp() throws InterruptedException {
    for (int i = 0; i < 110; i++) Waiting.after(() -> {}, 2, Executors.newFixedThreadPool(2));
  }
}

class PoolPerClient {
  static void setUp() throws InterruptedException {
    for (char letter = 0x100; letter < 0x100 + 310; letter++) {
      String name = "client-" + letter;
      Waiting.after(() -> {}, 1, Executors.newFixedThreadPool(1, task -> new Thread(task, name)));
    }
  }
}

/** Too few for one dump to tell, beside threads whose number stays the same. */
class Reconnects {
  static void setUp() throws InterruptedException {
    for (int i = 0; i < 60; i++) new Thread(Waiting::forever).start();
    goOn();
  }

  static void goOn() throws InterruptedException {
    Waiting.after(() -> {}, 55, task -> new Thread(task, "reader").start());
    for (int i = 0; i < 25; i++) Waiting.after(() -> {}, 1, Executors.newFixedThreadPool(1));
  }
}

class QueuedJobs {
  record Job(Session session) implements Runnable {
    public void run() {}
  }

  static final ExecutorService worker = Executors.newFixedThreadPool(1);

  static void setUp() throws InterruptedException {
    Waiting.after(() -> {}, 1, worker);
    for (int i = 0; i < 1000; i++) worker.submit(new Job(new Session()));
  }
}

class Traces {
  static final ThreadLocal<Session> user = ThreadLocal.withInitial(Session::new);
  static final ThreadLocal<Queue<Session>> spans = ThreadLocal.withInitial(ArrayDeque::new);

  static void record(int count) {
    user.get();
    for (int i = 0; i < count; i++) spans.get().add(new Session());
  }

  static void setUp() {
    record(1000);
  }
}

class SharedTraces {
  static void setUp() throws InterruptedException {
    Waiting.after(() -> Traces.record(25), 40, Waiting.threadForEach);
  }
}

/** With -XX:+HeapDumpOnOutOfMemoryError, the JVM writes the dump. */
class Export {
  static void render() {
    for (StringBuilder csv = new StringBuilder(); ; ) csv.append("a,b,c\n");
  }

  static void setUp() throws InterruptedException {
    Thread thread = new Thread(Export::render, "exporter");
    thread.start();
    thread.join();
    Runtime.getRuntime().halt(0);
  }
}

/** The same in a thread without a name, as virtual ones are. */
class NamelessExport {
  static void setUp() throws InterruptedException {
    Thread thread = new Thread(Export::render, "");
    System.out.println("thread #" + thread.getId());
    thread.start();
    thread.join();
    Runtime.getRuntime().halt(0);
  }
}

/** Needs JDK 21. */
class ParkedRequests {
  // A parked virtual thread that nothing refers to is garbage.
  static final List<Thread> threads = java.util.Collections.synchronizedList(new ArrayList<>());

  static void setUp() throws Exception {
    var executor = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    CountDownLatch started = new CountDownLatch(2000);
    for (int i = 0; i < 2000; i++) {
      executor.execute(() -> {
        Session session = new Session();
        threads.add(Thread.currentThread());
        started.countDown();
        Waiting.forever();
        Reference.reachabilityFence(session);
      });
    }
    started.await();
    for (Thread thread : threads) while (thread.getState() != Thread.State.WAITING) Thread.yield();
  }
}
