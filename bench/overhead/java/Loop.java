public class Loop {
  static long step(long x) {
    if (x < 0) {
      throw new IllegalArgumentException("never");
    }
    return (x * 31 + 7) % 1009;
  }

  public static void main(String[] args) {
    long began = System.nanoTime();
    long total = 0;
    for (long i = 0; i < 1009 * 30_000; i++) {
      total += step(i);
    }
    if (total != 30_000L * 1009 * 1008 / 2) {
      throw new AssertionError(total);
    }
    System.out.println("TOOK " + (System.nanoTime() - began) / 1e6 + " ms");
  }
}
