// Memory that is held in ways which a dump hides, or which a search for large objects passes by.
import java.lang.ref.Cleaner;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.catalina.loader.WebappClassLoaderBase;

class Readings {
  record Reading(int value) {}

  static final Reading[] log = new Reading[200_000];

  static void setUp() {
    for (int i = 0; i < log.length; i++) log[i] = new Reading(i);
  }
}

class Alarms extends TimerTask {
  static final Timer clock = new Timer();

  @Override
  public void run() {}

  static void setUp() {
    for (int i = 0; i < 60_000; i++) clock.schedule(new Alarms(), TimeUnit.DAYS.toMillis(1));
  }
}

class Deadlines {
  static final ScheduledExecutorService watchdog = Executors.newSingleThreadScheduledExecutor();

  static void setUp() {
    for (int i = 0; i < 80_000; i++) watchdog.schedule(System::gc, 1, TimeUnit.HOURS).cancel(true);
  }
}

class PerClass extends ClassValue<List<Session>> {
  static final PerClass sessions = new PerClass();

  @Override
  protected List<Session> computeValue(Class<?> type) {
    return new ArrayList<>();
  }

  static void fill(Class<?> type) {
    for (int i = 0; i < 2000; i++) sessions.get(type).add(new Session());
  }

  static void setUp() {
    fill(Thread.class);
  }
}

class PerDeadClass {
  static void setUp() throws Exception {
    PerClass.fill(Loaders.loadPlugin().getClass());
  }
}

/** A Connection's cleaning action refers to it. A Statement's does not. */
class Cleaned {
  static final Cleaner cleaner = Cleaner.create();
  static final List<Object> open = new ArrayList<>();

  static class Connection {
    final Session session = new Session();

    class Closer implements Runnable {
      public void run() {
        session.data[0] = 0;
      }
    }
  }

  record Statement(Session session) {}

  static void setUp() {
    for (int i = 0; i < 20; i++) {
      Connection connection = new Connection();
      cleaner.register(connection, connection.new Closer());
      if (i < 5) open.add(connection);

      Session session = new Session();
      Statement statement = new Statement(session);
      cleaner.register(statement, () -> session.data[0] = 0);
      open.add(statement);
    }
  }
}

/** No one thing is large. */
class Scattered {
  record Part(byte[] bytes) {}

  static final Part largest = new Part(new byte[1_500_000]);
  static final Object[] rest = {new byte[1_200_000]};
  static final long[] a = new long[150_000];
  static final int[] b = new int[300_000];
  static final char[] c = new char[600_000];
  static final short[] d = new short[600_000];

  static void setUp() {}
}

class Redeployed {
  static final List<Object> listeners = new ArrayList<>();
  static final ThreadLocal<Object> context = new ThreadLocal<>();
  static Object running;

  static Object start(ClassLoader loader) throws Exception {
    return loader.loadClass("Loaders$Plugin").getConstructor().newInstance();
  }

  static void setUp() throws Exception {
    URL[] path = {Redeployed.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader closed = new URLClassLoader(path, null); URLClassLoader released = new URLClassLoader(path, null)) {
      listeners.add(start(closed));
      start(released);
    }
    WebappClassLoaderBase stopped = new WebappClassLoaderBase(path);
    context.set(start(stopped));
    stopped.state = WebappClassLoaderBase.State.DESTROYED;
    running = start(new WebappClassLoaderBase(path));
  }
}
