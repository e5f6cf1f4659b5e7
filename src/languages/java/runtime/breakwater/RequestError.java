package breakwater;

/** An error for the caller to read. Its kind is one of those in protocol/errors.ts. */
@SuppressWarnings("serial")
final class RequestError extends RuntimeException {
  final String kind;

  RequestError(String kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
  }

  RequestError(String message) {
    this("debugger", message);
  }

  static RequestError from(Throwable error) {
    if (error instanceof RequestError) return (RequestError) error;
    if (error instanceof com.sun.jdi.VMDisconnectedException) {
      return new RequestError("state", "The JVM has ended. Call control {action: \"wait\"} to see how.");
    }
    error.printStackTrace();
    return new RequestError("The Java debugger failed: " + error);
  }
}
