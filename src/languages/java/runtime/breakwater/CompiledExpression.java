package breakwater;

import com.sun.jdi.*;
import com.sun.source.tree.*;
import com.sun.source.util.TreeScanner;
import java.io.*;
import java.nio.file.Path;
import java.util.*;

/**
 * An expression that needs bytecode, such as one with a lambda. It becomes a static method of a new
 * class beside the frame's, and the variables that it mentions become parameters.
 */
final class CompiledExpression {
  private static final String SELF = "$this";

  /** By the frame's class and the method's source, so that a condition is compiled once. */
  private static final Map<List<Object>, ReferenceType> DEFINED = new HashMap<>();

  private final Frame frame;
  private final Names names;
  private final Calls calls;
  private final Javac.Parsed parsed;
  private final ExpressionTree tree;
  private final Map<String, Variable> parameters = new LinkedHashMap<>();

  /** The classes that the compiled code has to take as Object. */
  private final Set<String> hidden = new TreeSet<>();

  CompiledExpression(Frame frame, Names names, Snippet snippet, ExpressionTree tree) {
    this.frame = frame;
    this.names = names;
    this.calls = new Calls(frame);
    this.parsed = snippet.parsed;
    this.tree = tree;
  }

  static boolean isNeededFor(ExpressionTree tree) {
    if (!(tree instanceof MethodInvocationTree
        || tree instanceof NewClassTree
        || tree instanceof TypeCastTree)) {
      return true;
    }
    return subtrees(tree).stream()
        .anyMatch(
            part ->
                part instanceof LambdaExpressionTree
                    || part instanceof MemberReferenceTree
                    || part instanceof ClassTree);
  }

  Value run() {
    String expression = qualified();
    StringJoiner head = new StringJoiner(", ", "static Object run(", ") throws Throwable");
    List<Value> args = new ArrayList<>();
    parameters.forEach(
        (name, variable) -> {
          head.add(Signatures.toSource(variable.signature, this::canName) + " " + name);
          args.add(variable.get());
        });
    ReferenceType holder;
    synchronized (DEFINED) {
      holder =
          DEFINED.computeIfAbsent(
              List.of(frame.type(), head + expression), key -> define(head, expression));
    }
    Value result = calls.call(holder, "run", args);
    return holder.classObject().equals(result)
        ? frame.target.vm.mirrorOfVoid()
        : Types.unboxed(result);
  }

  /** The expression's text, with each name in a form that holds outside the frame's class. */
  private String qualified() {
    Set<String> own = new HashSet<>();
    Set<Tree> called = new HashSet<>();
    List<Tree> identifiers = new ArrayList<>();
    for (Tree part : subtrees(tree)) {
      if (part instanceof VariableTree) own.add(((VariableTree) part).getName().toString());
      if (part instanceof MethodInvocationTree)
        called.add(((MethodInvocationTree) part).getMethodSelect());
      if (part instanceof IdentifierTree && !identifiers.contains(part)) identifiers.add(part);
    }
    identifiers.sort(Comparator.comparingInt(parsed::start));
    StringBuilder text = new StringBuilder();
    int at = parsed.start(tree);
    for (Tree identifier : identifiers) {
      String name = identifier.toString();
      if (own.contains(name) && !called.contains(identifier)) continue;
      text.append(parsed.text, at, parsed.start(identifier));
      text.append(called.contains(identifier) ? method(name) : variableOrType(name));
      at = parsed.end(identifier);
    }
    return text.append(parsed.text, at, parsed.end(tree)).toString();
  }

  private String method(String name) {
    Mirror owner = names.ownerOfMethod(name);
    if (owner == null) return name;
    return (owner instanceof ReferenceType
            ? sourceName((ReferenceType) owner)
            : variableOrType("this"))
        + "."
        + name;
  }

  private String variableOrType(String name) {
    Variable variable = names.variable(name);
    if (variable == null) {
      ReferenceType type = names.type(name);
      return type == null ? name : sourceName(type);
    }
    String parameter = name.equals("this") ? SELF : name;
    parameters.put(parameter, variable);
    return parameter;
  }

  private String sourceName(ReferenceType type) {
    if (!canName(type.name())) throw new RequestError(hiddenHint());
    return Signatures.toSource(type.signature(), name -> true);
  }

  /** Code outside the frame's class can name no local, anonymous or private class. */
  private boolean canName(String className) {
    ReferenceType type = Types.loaded(frame.type(), className);
    boolean isPrivate =
        type != null && Types.withEnclosing(type).stream().anyMatch(ReferenceType::isPrivate);
    if (!isPrivate && !className.matches(".*\\$\\d.*")) return true;
    hidden.add(Types.simpleName(className).replaceFirst("^.*\\$\\d+(?=\\D)", ""));
    return false;
  }

  private String hiddenHint() {
    return "An expression with a lambda sees the local or private class "
        + String.join(", ", hidden)
        + " only as Object. To reach its members, use a for loop";
  }

  private ReferenceType define(Object head, String expression) {
    ReferenceType neighbour = frame.type();
    ClassLoaderReference loader = neighbour.classLoader();
    if (loader == null)
      throw new RequestError(
          "A lambda cannot be evaluated in a frame of the JDK. Choose one of your own.");
    String simpleName = "Evaluation" + Long.toHexString(System.nanoTime());
    Javac.Compiled compiled = compile(simpleName, head + " { return " + expression + "; }");
    if (!compiled.errors.isEmpty()) {
      // It may be a call that returns nothing, which the class itself then stands for.
      Javac.Compiled statement =
          compile(simpleName, head + " { " + expression + "; return " + simpleName + ".class; }");
      if (!statement.errors.isEmpty())
        throw refusal(compiled.errors.get(0).getMessage(Locale.ROOT), simpleName);
      compiled = statement;
    }
    VirtualMachine vm = frame.target.vm;
    compiled.classes.forEach(
        (name, code) -> {
          Value latin1 =
              frame.string(new String(code, java.nio.charset.StandardCharsets.ISO_8859_1));
          Value bytes = calls.call(latin1, "getBytes", frame.string("ISO-8859-1"));
          calls.call(
              loader,
              "defineClass",
              frame.string(name),
              bytes,
              vm.mirrorOf(0),
              vm.mirrorOf(code.length));
        });
    return calls.load(Types.packageOf(neighbour.name()) + simpleName, neighbour);
  }

  private Javac.Compiled compile(String simpleName, String method) {
    String prefix = Types.packageOf(frame.type().name());
    String header =
        prefix.isEmpty() ? "" : "package " + prefix.substring(0, prefix.length() - 1) + "; ";
    String source = header + "class " + simpleName + " { " + method + " }";
    try {
      return Javac.compile(
          List.of(Javac.source(Path.of(simpleName + ".java"), source)),
          Javac.optionsFor(frame.type()));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private RequestError refusal(String error, String simpleName) {
    String message =
        error
            .replaceAll("\\s*location: class \\S*" + simpleName, "")
            .replaceAll("\\s*\\n\\s*", "; ");
    if (!hidden.isEmpty()) return new RequestError(message + ". " + hiddenHint());
    String hint =
        ". An expression with a lambda cannot reach private members of other objects: use a for loop";
    return new RequestError(message.contains("private access") ? message + hint : message);
  }

  private static List<Tree> subtrees(Tree root) {
    List<Tree> all = new ArrayList<>();
    new TreeScanner<Void, Void>() {
      @Override
      public Void scan(Tree part, Void none) {
        if (part != null) all.add(part);
        return super.scan(part, none);
      }
    }.scan(root, null);
    return all;
  }
}
