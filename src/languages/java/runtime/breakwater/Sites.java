package breakwater;

import com.sun.jdi.*;
import java.nio.file.Path;
import java.util.*;

/** All the sites in one JVM. Classes load at any time, so every method holds the lock. */
final class Sites {
  private static final String ENTRY = "entry";
  private static final String CHILDREN = "children";
  private static final String PRINTS = "prints";

  private final Target target;
  private final Probes probes;

  /** By group (a file, or a kind of site), then by key. */
  private final Map<String, Map<String, Site>> groups = new HashMap<>();

  Sites(Target target, Probes probes) {
    this.target = target;
    this.probes = probes;
  }

  /**
   * Sites that stay are left alone: a running program must not slip through while they are set
   * again.
   */
  List<Json> replace(String group, List<Json> specs, Frame frame) {
    Map<String, Site> old = new HashMap<>(groups.getOrDefault(group, Map.of()));
    Map<String, Site> next = new LinkedHashMap<>();
    List<Site> fresh = new ArrayList<>();
    for (Json spec : specs) {
      String key = spec.string("key");
      boolean retry =
          frame != null && old.containsKey(key) && !old.get(key).binding.flag("verified");
      Site site = retry ? null : old.remove(key);
      // Outside the lock: finding a field may run code, and so load classes.
      if (site == null) fresh.add(site = create(spec, frame));
      site.spec.with("probes", spec.list("probes", Json.class));
      next.put(key, site);
    }
    synchronized (this) {
      groups.put(group, next);
      old.values().forEach(Site::close);
      for (Site site : fresh)
        site.open((event, decision) -> probes.run(site.spec, event, decision));
      List<Json> bindings = new ArrayList<>();
      for (Site site : next.values()) bindings.add(site.binding);
      return bindings;
    }
  }

  private Site create(Json spec, Frame frame) {
    Json place = spec.object("place");
    switch (place.string("kind")) {
      case "line":
        return new LineSite(target, spec, Path.of(place.string("file")), place.integer("line", 1));
      case "function":
        return new FunctionSite(target, spec, place.string("name"), place.string("file"));
      default:
        return new FieldSite(target, spec, place.string("name"), frame);
    }
  }

  synchronized void stopOnEntry() {
    Site entry = new EntrySite(target);
    groups.put(ENTRY, Map.of(ENTRY, entry));
    entry.open(
        (event, decision) -> {
          replace(ENTRY, List.of(), null);
          decision.stop("entry");
        });
  }

  /** For a JVM whose children do not connect to the debugger. */
  synchronized void reportChildren() {
    Site starter = new ChildProcessSite(target);
    groups.put(CHILDREN, Map.of(CHILDREN, starter));
    starter.open(
        (event, decision) -> {
          replace(CHILDREN, List.of(), null);
          target.tracingLost(
              "the JVM started a child process ("
                  + ChildProcessSite.programOf(event.thread())
                  + "), which is not debugged; to debug every JVM, launch a script that runs the command");
        });
  }

  synchronized void watchPrints(PrintSite prints) {
    groups.put(PRINTS, Map.of(PRINTS, prints));
    prints.open(
        (event, decision) -> {
          if (!prints.keep(event.thread())) replace(PRINTS, List.of(), null);
        });
  }

  /** A line of that method whose breakpoint was never reached, or 0. */
  synchronized int unreachedLineIn(Method method) {
    for (Map<String, Site> group : groups.values()) {
      for (Site site : group.values()) {
        int line = site.lineIn(method);
        if (line <= 0 || !site.spec.has("probes")) continue;
        for (Json probe : site.spec.list("probes", Json.class)) {
          if (!probes.wasReached(probe.integer("id", 0))) return line;
        }
      }
    }
    return 0;
  }

  synchronized void prepared(ReferenceType type) {
    for (Map<String, Site> group : groups.values()) {
      for (Site site : group.values()) {
        Json before = site.binding;
        site.offer(type);
        if (site.binding == before) continue;
        target.send("bound", Json.of("key", site.spec.string("key")).with("binding", site.binding));
      }
    }
  }

  synchronized void redefined(ReferenceType type) {
    for (Map<String, Site> group : groups.values()) {
      for (Site site : group.values()) site.unbind(type);
    }
    prepared(type);
  }
}
