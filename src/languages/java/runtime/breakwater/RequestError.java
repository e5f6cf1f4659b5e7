package breakwater;

import java.util.List;

/** An error for the caller to read. Its kind is one of those in protocol/errors.ts. */
@SuppressWarnings("serial")
final class RequestError extends RuntimeException {
  final String kind;

  /** The message as protocol/message.ts has it: texts and tool calls. */
  final List<Object> parts;

  RequestError(String kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
    this.parts = List.of(message);
  }

  RequestError(String message) {
    this("debugger", message);
  }

  /** With a next step, which is a call of a tool. */
  RequestError(String kind, String message, String tool, Json arguments) {
    super(message, null, false, false);
    this.kind = kind;
    this.parts = List.of(message, " See ", Json.of("tool", tool).with("arguments", arguments), ".");
  }

  static RequestError from(Throwable error) {
    if (error instanceof RequestError) return (RequestError) error;
    if (error instanceof com.sun.jdi.VMDisconnectedException) {
      return new RequestError("state", "The JVM has ended.", "control", Json.of("action", "wait"));
    }
    error.printStackTrace();
    return new RequestError("The Java debugger failed: " + error);
  }
}
