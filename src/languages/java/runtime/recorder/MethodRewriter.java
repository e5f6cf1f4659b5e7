package breakwater;

import static breakwater.Instructions.*;
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.nio.file.Path;
import java.util.*;
import jdk.internal.org.objectweb.asm.Type;
import jdk.internal.org.objectweb.asm.tree.*;

/** Adds calls of `Hooks` to one method. They leave its stack and its variables as they were. */
final class MethodRewriter {
  private static final Type OBJECT = Type.getType(Object.class);

  /** Methods of the JDK's collections, arrays and builders that may change their object. */
  private static final String CHANGING =
      "(add|put|remove|retain|replace|compute|offer|poll|set|append|insert|delete).*"
          + "|clear|sort|merge|push|pop|reverse|fill|shuffle|swap";

  private final ClassNode type;
  private final MethodNode method;
  private final Project project;
  private final Path file;
  private final InsnList code;
  private RecordedFunction function;
  private Operands operands;
  private RecordedFunction.Line line;
  private Resumptions resumptions;

  MethodRewriter(ClassNode type, MethodNode method, Project project, Path file) {
    this.type = type;
    this.method = method;
    this.project = project;
    this.file = file;
    this.code = method.instructions;
  }

  void rewrite() {
    AbstractInsnNode[] original = code.toArray();
    IntSummaryStatistics lines = new IntSummaryStatistics();
    for (AbstractInsnNode each : original) {
      if (each instanceof LineNumberNode) lines.accept(((LineNumberNode) each).line);
    }
    if (lines.getCount() == 0) return;
    // A method's other variables may all be the compiler's own.
    boolean hasArguments = Type.getArgumentTypes(method.desc).length > 0;
    if (method.localVariables.isEmpty() && hasArguments && !method.name.contains("$")) {
      Recorder.file.note("Classes compiled without javac -g have no names for their variables.");
    }
    Statements statements = project.statementsOf(file);
    // Such as a default constructor, or a record's accessor.
    boolean isImplicit = lines.getMin() == lines.getMax() && !statements.isInMethod(lines.getMin());
    if (isImplicit && !method.name.equals("<clinit>") && !method.name.startsWith("lambda$")) return;
    function = describe(statements, lines);
    operands = new Operands(type, method);
    resumptions = new Resumptions(method);
    int from = method.name.startsWith("lambda$") ? lines.getMin() : 0;
    LabelNode start = new LabelNode();
    // No handler may cover a constructor before `this` exists.
    boolean hasThis = !method.name.equals("<init>");
    if (hasThis) code.insert(start);
    for (TryCatchBlockNode block : method.tryCatchBlocks) markHandler(block);
    Statements.Span starting = null;
    for (AbstractInsnNode each : original) {
      if (each instanceof LineNumberNode && !function.isImport) {
        starting = statements.at(((LineNumberNode) each).line, from);
      }
      if (each.getOpcode() < 0) continue;
      // A method's closing brace is no step.
      if (starting != null && (starting.isStatement || each.getOpcode() != RETURN))
        markLine(each, starting);
      starting = null;
      resumptions.pass(each);
      if (!hasThis && callsSuper(each)) {
        hasThis = true;
        code.insert(each, start);
      } else if (each.getOpcode() >= IRETURN && each.getOpcode() <= RETURN) markReturn(each);
      else if (line != null && hasThis) markAccess(each);
    }
    code.insert(entry());
    if (hasThis) addHandler(start);
  }

  private RecordedFunction describe(Statements statements, IntSummaryStatistics lines) {
    RecordedFunction made = RecordedFunction.create();
    String owner = type.name.substring(type.name.lastIndexOf('/') + 1).replace('$', '.');
    boolean isLambda = method.name.startsWith("lambda$");
    String name = owner + "." + method.name.replace("<init>", "new");
    made.isImport = method.name.equals("<clinit>");
    made.isTest = project.isTest(file);
    made.described =
        Json.of("name", isLambda ? owner + "." + method.name.split("\\$")[1] + ".<lambda>" : name)
            .with("file", file.toString())
            .with("line", isLambda ? lines.getMin() : statements.methodStart(lines.getMin()))
            .with("end", lines.getMax())
            .with("kind", made.isImport ? "import" : null)
            .with("test", made.isTest)
            .with("receiver", "this");
    return made;
  }

  private boolean callsSuper(AbstractInsnNode at) {
    if (at.getOpcode() != INVOKESPECIAL || !((MethodInsnNode) at).name.equals("<init>"))
      return false;
    AbstractInsnNode receiver =
        operands.producer(at, Type.getArgumentTypes(((MethodInsnNode) at).desc).length);
    return receiver instanceof VarInsnNode && ((VarInsnNode) receiver).var == 0;
  }

  private InsnList entry() {
    List<Type> types = new ArrayList<>(List.of(Type.getArgumentTypes(method.desc)));
    boolean isStatic = (method.access & ACC_STATIC) != 0;
    if (!isStatic) types.add(0, OBJECT);
    InsnList list =
        list(new LdcInsnNode(types.size()), new TypeInsnNode(ANEWARRAY, "java/lang/Object"));
    for (int index = 0, slot = 0; index < types.size(); slot += types.get(index++).getSize()) {
      String name = index == 0 && !isStatic ? "this" : "arg" + (isStatic ? index : index - 1);
      for (LocalVariableNode local : method.localVariables) {
        if (local.index == slot) name = local.name;
      }
      boolean unborn = index == 0 && method.name.equals("<init>");
      function.parameters.add(unborn ? null : name);
      if (unborn) continue;
      list.add(list(new InsnNode(DUP), new LdcInsnNode(index)));
      list.add(load(types.get(index), slot));
      list.add(new InsnNode(AASTORE));
    }
    list.add(hook("enter", "[Ljava/lang/Object;"));
    return list;
  }

  /**
   * A stack map names an object under construction by the label of its `new`, which must stay next
   * to it.
   */
  private void markLine(AbstractInsnNode first, Statements.Span span) {
    line = function.lines.computeIfAbsent(span.first, number -> new RecordedFunction.Line());
    if (line.span == null) line.span = span;
    InsnList mark = list(new LdcInsnNode(line.span.first));
    mark.add(hook(resumptions.resumes(first, line.span) ? "resume" : "line", "I"));
    if (first.getOpcode() == NEW) code.insert(first, mark);
    else code.insertBefore(first, mark);
  }

  private void markReturn(AbstractInsnNode at) {
    Type result = Type.getReturnType(method.desc);
    if (at.getOpcode() == RETURN) code.insertBefore(at, hook("ended", ""));
    else code.insertBefore(at, join(copyOfTop(result), hook("returned", "Ljava/lang/Object;")));
  }

  private void markHandler(TryCatchBlockNode block) {
    AbstractInsnNode first = block.handler;
    while (first.getOpcode() < 0) first = first.getNext();
    if (block.type == null || first.getOpcode() == DUP) return;
    code.insertBefore(
        first, join(list(new InsnNode(DUP)), hook("caught", "Ljava/lang/Throwable;")));
  }

  private void addHandler(LabelNode start) {
    LabelNode end = new LabelNode();
    code.add(end);
    if ((type.version & 0xFFFF) >= V1_6) {
      code.add(new FrameNode(F_NEW, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"}));
    }
    code.add(join(list(new InsnNode(DUP)), hook("threw", "Ljava/lang/Throwable;")));
    code.add(new InsnNode(ATHROW));
    method.tryCatchBlocks.add(new TryCatchBlockNode(start, end, end, null));
  }

  private void markAccess(AbstractInsnNode at) {
    int opcode = at.getOpcode();
    if (at instanceof MethodInsnNode) markCall((MethodInsnNode) at);
    else if (at instanceof IincInsnNode) markStore(at, ((IincInsnNode) at).var);
    else if (opcode >= ISTORE && opcode <= ASTORE) markStore(at, ((VarInsnNode) at).var);
    String path = operands.path(at);
    if (path == null || path.equals("this") || (opcode >= ISTORE && opcode <= ASTORE)) return;
    boolean stores =
        opcode == PUTFIELD || opcode == PUTSTATIC || opcode >= IASTORE && opcode <= SASTORE;
    if (at instanceof FieldInsnNode && ((FieldInsnNode) at).owner.startsWith("java/")) return;
    if (!stores) line.reads.add(path);
    if (at instanceof FieldInsnNode) markField((FieldInsnNode) at, path, stores);
    else if (!(at instanceof VarInsnNode)) markElement(at, path, stores);
    else if (opcode == ALOAD)
      code.insert(at, join(list(new InsnNode(DUP)), named("loaded", "Ljava/lang/Object;", path)));
  }

  private void markStore(AbstractInsnNode at, int slot) {
    LocalVariableNode local = operands.local(at, slot);
    if (local == null) return;
    if (at instanceof IincInsnNode) line.reads.add(local.name);
    code.insert(
        at,
        join(load(Type.getType(local.desc), slot), named("set", "Ljava/lang/Object;", local.name)));
  }

  /** A scratch variable holds the value, since it is needed after the instruction. */
  private void markField(FieldInsnNode at, String path, boolean stores) {
    Type value = Type.getType(at.desc);
    int scratch = method.maxLocals;
    boolean isStatic = at.getOpcode() == GETSTATIC || at.getOpcode() == PUTSTATIC;
    VarInsnNode keep = new VarInsnNode(value.getOpcode(ISTORE), scratch);
    VarInsnNode restore = new VarInsnNode(value.getOpcode(ILOAD), scratch);
    InsnList after = new InsnList();
    if (stores) {
      code.insertBefore(
          at, list(keep, isStatic ? new LdcInsnNode(at.owner) : new InsnNode(DUP), restore));
      after.add(load(value, scratch));
    } else {
      code.insertBefore(at, isStatic ? new LdcInsnNode(at.owner) : new InsnNode(DUP));
      // The value stays on the stack, so that a NullPointerException still names where it came
      // from.
      after.add(join(list(new InsnNode(value.getSize() == 2 ? DUP2_X1 : DUP_X1)), box(value)));
    }
    after.add(named(stores ? "wrote" : "read", "Ljava/lang/Object;Ljava/lang/Object;", path));
    code.insert(at, after);
  }

  private void markElement(AbstractInsnNode at, String path, boolean stores) {
    String arguments = "Ljava/lang/Object;I";
    if (stores) {
      Type value = Operands.elementType(at.getOpcode());
      VarInsnNode keep = new VarInsnNode(value.getOpcode(ISTORE), method.maxLocals);
      code.insertBefore(
          at,
          list(
              keep, new InsnNode(DUP2), new VarInsnNode(value.getOpcode(ILOAD), method.maxLocals)));
      code.insert(at, named("wroteElement", arguments, path));
    } else {
      code.insertBefore(at, join(list(new InsnNode(DUP2)), named("readElement", arguments, path)));
    }
  }

  private void markCall(MethodInsnNode call) {
    line.checks |= function.isTest && call.name.startsWith("assert");
    if (!call.owner.startsWith("java/") || !call.name.matches(CHANGING)) return;
    int count =
        Type.getArgumentTypes(call.desc).length - (call.getOpcode() == INVOKESTATIC ? 1 : 0);
    String path = count < 0 ? null : operands.path(operands.producer(call, count));
    if (path != null) code.insert(call, named("mayHaveChanged", "", path));
  }

  private InsnList named(String name, String arguments, String path) {
    return join(list(new LdcInsnNode(function.indexOf(path))), hook(name, arguments + "I"));
  }

  /** Every hook takes the function's id last. */
  private InsnList hook(String name, String arguments) {
    return list(
        new LdcInsnNode(function.id),
        new MethodInsnNode(INVOKESTATIC, "breakwater/Hooks", name, "(" + arguments + "I)V", false));
  }
}
