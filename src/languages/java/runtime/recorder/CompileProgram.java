package breakwater;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Takes a source file, a folder for its classes and the compiler's options. Prints the class to
 * run.
 */
public final class CompileProgram {
  private CompileProgram() {}

  public static void main(String[] args) throws IOException {
    List<String> options = List.of(args).subList(2, args.length);
    try {
      System.out.print(SourceProgram.compile(Path.of(args[0]), options, Path.of(args[1])));
    } catch (RequestError error) {
      System.err.print(error.getMessage());
      System.exit(1);
    }
  }
}
