package org.apache.catalina.loader;

import java.net.URL;
import java.net.URLClassLoader;

public class WebappClassLoaderBase extends URLClassLoader {
  public enum State { STARTED, DESTROYED }

  public State state = State.STARTED;

  public WebappClassLoaderBase(URL[] path) {
    super(path, null);
  }
}
