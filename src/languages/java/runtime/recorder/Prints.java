package breakwater;

import java.io.PrintStream;
import java.nio.charset.Charset;

/** The end of what the recorded test prints to `System.out` and `System.err`. */
final class Prints {
  private static final int KEPT_CHARS = 4000;

  private final StringBuilder text = new StringBuilder();
  private final Copier out = new Copier(System.out);
  private final Copier err = new Copier(System.err);

  Prints() {
    System.setOut(out);
    System.setErr(err);
  }

  /** A stream that the test has set itself stays. */
  void stop() {
    if (System.out == out) System.setOut(out.original);
    if (System.err == err) System.setErr(err.original);
  }

  synchronized String text() {
    return text.toString();
  }

  private synchronized void add(String more) {
    text.append(more).delete(0, Math.max(text.length() - KEPT_CHARS, 0));
  }

  private final class Copier extends PrintStream {
    final PrintStream original;

    Copier(PrintStream original) {
      super(original, true);
      this.original = original;
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
      add(new String(bytes, start, length, Charset.defaultCharset()));
      super.write(bytes, start, length);
    }
  }
}
