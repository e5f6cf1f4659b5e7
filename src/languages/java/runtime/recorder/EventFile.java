package breakwater;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.*;
import java.util.*;

/** This JVM's file of events. Nothing is buffered, so it is whole after a hang or a kill. */
final class EventFile {
  private static final int MEASURE_BYTES = 1 << 20;

  private final File folder;
  private final long maxBytes;
  private final Set<String> notes = new HashSet<>();

  /** Not a channel, which an interrupt of the writing thread would close. */
  private final FileOutputStream out;

  private int unmeasured;
  volatile boolean isFull;

  EventFile(String folder, long maxBytes) throws IOException {
    this.folder = new File(folder);
    this.maxBytes = maxBytes;
    ProcessHandle own = ProcessHandle.current();
    out =
        new FileOutputStream(
            new File(folder, own.pid() + "-" + System.nanoTime() + ".jsonl"), true);
    always(
        "process",
        Json.of("version", 1)
            .with("pid", own.pid())
            .with("parent", own.parent().map(ProcessHandle::pid).orElse(0L))
            .with("at", System.currentTimeMillis())
            .with("command", System.getProperty("sun.java.command", "java")));
  }

  /** It is dropped once the folder is full. */
  void event(Object... event) {
    if (!isFull) always(event);
  }

  void always(Object... event) {
    append((Json.text(Arrays.asList(event)) + "\n").getBytes(US_ASCII));
  }

  synchronized void note(String text) {
    if (notes.add(text)) always("note", text);
  }

  private synchronized void append(byte[] line) {
    try {
      out.write(line);
    } catch (IOException lost) {
      isFull = true; // The missing `end` tells the reader.
    }
    if (isFull || (unmeasured += line.length) < MEASURE_BYTES) return;
    unmeasured = 0;
    long used = 0;
    for (File each : Objects.requireNonNullElse(folder.listFiles(), new File[0]))
      used += each.length();
    isFull = used + 2 * MEASURE_BYTES > maxBytes;
    if (isFull) always("limit", "bytes");
  }
}
