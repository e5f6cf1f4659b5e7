package breakwater;

/** An error for the caller to read. Its kind is one of those in protocol/errors.ts. */
@SuppressWarnings("serial")
final class Failure extends RuntimeException {
  final String kind;

  Failure(String kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
  }

  Failure(String message) {
    this("debugger", message);
  }

  static Failure from(Throwable error) {
    if (error instanceof Failure) return (Failure) error;
    if (error instanceof com.sun.jdi.VMDisconnectedException) {
      return new Failure("state", "The JVM has ended. Call control {action: \"wait\"} to see how.");
    }
    error.printStackTrace();
    return new Failure("The Java debugger failed: " + error);
  }
}
