package breakwater;

import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import java.io.IOException;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.*;

/**
 * Debugs any number of JVMs for one debug session. A request that names a `vm` goes to that JVM.
 */
public final class Adapter {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int HANDSHAKE_SECONDS = 8;

  private final DapStream dap = new DapStream();
  private final Map<Integer, Session> sessions = new ConcurrentHashMap<>();
  private Sources sources;
  private volatile boolean followsChildren;

  public static void main(String[] args) throws IOException {
    Adapter adapter = new Adapter();
    for (Json request; (request = adapter.dap.read()) != null; ) adapter.route(request);
    for (Session session : adapter.sessions.values()) session.abandon();
    System.exit(0);
  }

  private void route(Json request) {
    Json args = request.object("arguments");
    Session session = sessions.get(args.integer("vm", 0));
    if (session != null) session.submit(request);
    else dap.answer(request, () -> handle(DapStream.methodOf(request), args));
  }

  private Object handle(String command, Json args) throws Exception {
    switch (command) {
      case "initialize":
        sources = new Sources(args.list("roots", String.class));
        return null;
      case "compile":
        Path file = Path.of(args.string("file"));
        sources.pin(file);
        return SourceProgram.compile(
            file, args.list("options", String.class), Path.of(args.string("into")));
      case "listen":
        return listen(args.flag("once"), args.flag("followsChildren"));
      case "attach":
        return attach(args.string("host"), args.integer("port", 0));
      default:
        throw new RequestError("internal", "The Java debugger has no request " + command + ".");
    }
  }

  /** JVMs connect to us, so no port is ever open through which a stranger could debug them. */
  private int listen(boolean once, boolean followsChildren) throws Exception {
    this.followsChildren = followsChildren;
    ListeningConnector connector = socket(Bootstrap.virtualMachineManager().listeningConnectors());
    Map<String, Connector.Argument> settings = connector.defaultArguments();
    settings.get("localAddress").setValue(LOOPBACK);
    settings.get("port").setValue("0");
    String address = connector.startListening(settings);
    new Thread(() -> accept(connector, settings, once), "accept").start();
    return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
  }

  private void accept(
      ListeningConnector connector, Map<String, Connector.Argument> settings, boolean once) {
    while (true) {
      try {
        VirtualMachine vm = connector.accept(settings);
        dap.event("connected", Json.of("vm", add(vm, true)));
        if (!once) continue;
        connector.stopListening(settings);
        return;
      } catch (IOException | VMDisconnectedException notAJvm) {
        System.err.println("Dropped a connection: " + notAJvm);
      } catch (IllegalConnectorArgumentsException error) {
        throw new IllegalStateException(error);
      }
    }
  }

  private int attach(String host, int port) throws InterruptedException {
    AttachingConnector connector = socket(Bootstrap.virtualMachineManager().attachingConnectors());
    Map<String, Connector.Argument> settings = connector.defaultArguments();
    settings.get("hostname").setValue(host);
    settings.get("port").setValue(String.valueOf(port));
    // The connector's own timeout leaves out the handshake, where a port that is not JDWP stays
    // silent.
    FutureTask<VirtualMachine> attaching = new FutureTask<>(() -> connector.attach(settings));
    new Thread(attaching, "attach").start();
    try {
      return add(attaching.get(HANDSHAKE_SECONDS, TimeUnit.SECONDS), false);
    } catch (ExecutionException refused) {
      throw new RequestError("input", refused.getCause().getMessage());
    } catch (TimeoutException silent) {
      throw new RequestError("input", "no answer within " + HANDSHAKE_SECONDS + " s");
    }
  }

  private synchronized int add(VirtualMachine vm, boolean launched) {
    int id = sessions.size() + 1;
    sessions.put(id, new Session(new Target(id, vm, dap, sources), launched, followsChildren));
    return id;
  }

  private static <C extends Connector> C socket(List<C> connectors) {
    for (C connector : connectors) {
      if (connector.transport().name().equals("dt_socket")) return connector;
    }
    throw new RequestError("toolchain", "This JDK cannot debug over sockets. Install a full JDK.");
  }
}
