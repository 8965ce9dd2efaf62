import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/**
 * `java Dump SCENARIO FILE [LATER]` sets up a scenario and dumps the live heap, or with -Dgarbage=true all of it. For a
 * LATER dump, it first lets the scenario go on.
 */
public final class Dump {
  public static void main(String[] arguments) throws Exception {
    for (int i = 1; i < arguments.length; i++) {
      Class.forName(arguments[0]).getDeclaredMethod(i == 1 ? "setUp" : "goOn").invoke(null);
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(arguments[i], !Boolean.getBoolean("garbage"));
    }
    Runtime.getRuntime().halt(0);
  }
}
