package breakwater;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.util.concurrent.Callable;

/** DAP messages on stdin and stdout. */
final class DapStream {
  private static final String PREFIX = "breakwater/";

  private final InputStream in = System.in;
  private final PrintStream out = System.out;
  private int seq;

  DapStream() {
    // Whatever else prints, the compiler for one, must stay out of the frames.
    System.setOut(System.err);
  }

  static String methodOf(Json request) {
    return request.string("command").substring(PREFIX.length());
  }

  /** The next request, or null at the end of the input. */
  Json read() throws IOException {
    StringBuilder header = new StringBuilder();
    while (header.indexOf("\r\n\r\n") < 0) {
      int next = in.read();
      if (next < 0) return null;
      header.append((char) next);
    }
    int length = Integer.parseInt(header.substring(header.indexOf(":") + 1).trim());
    byte[] body = in.readNBytes(length);
    return body.length < length ? null : JsonReader.read(new String(body, UTF_8));
  }

  /**
   * The body holds the work's `result`, or its `error` with a kind, which DAP's own refusals lack.
   */
  void answer(Json request, Callable<Object> work) {
    Json body;
    try {
      body = Json.of("result", work.call());
    } catch (Exception | StackOverflowError | InternalError error) {
      RequestError failure = RequestError.from(error);
      body = Json.of("error", Json.of("kind", failure.kind).with("message", failure.parts));
    }
    send(
        Json.of("type", "response")
            .with("request_seq", request.integer("seq", 0))
            .with("command", request.string("command"))
            .with("success", true)
            .with("body", body));
  }

  void event(String name, Json body) {
    send(Json.of("type", "event").with("event", PREFIX + name).with("body", body));
  }

  private synchronized void send(Json message) {
    String body = message.with("seq", ++seq).toString();
    byte[] frame = ("Content-Length: " + body.length() + "\r\n\r\n" + body).getBytes(UTF_8);
    out.write(frame, 0, frame.length);
    out.flush();
  }
}
