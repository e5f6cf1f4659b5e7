package breakwater;

/** How much of a value is read. The handshake brings these. */
final class Limits {
  final int valueChars;
  final int textPage;
  final int childPage;
  final int nestedChildren;
  final int nodes;

  Limits(Json limits) {
    valueChars = limits.integer("valueChars", 0);
    textPage = limits.integer("textPage", 0);
    childPage = limits.integer("childPage", 0);
    nestedChildren = limits.integer("nestedChildren", 0);
    nodes = limits.integer("nodes", 0);
  }
}
