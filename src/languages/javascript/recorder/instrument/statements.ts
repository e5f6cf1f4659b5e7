// The probes before and around each kind of statement, in one function.
import type * as acorn from 'acorn';
import type { RecordedStatement } from '../../../../protocol/recording.js';
import { variablesProbe } from './assignments.js';
import type { FileContext, FunctionContext } from './context.js';
import type { Expressions } from './expressions.js';
import { isNamingHelper } from './function-names.js';
import { StatementInputs } from './inputs.js';
import type { Steps } from './steps.js';
import { childrenOf, targetsOf } from './syntax.js';

type Node = acorn.AnyNode;
type Loop = acorn.ForInStatement | acorn.ForOfStatement;

/** Node prints no crash banner for a line with this, which leaves the recorder to print the original line. */
export const NO_BANNER = '/*node-do-not-add-exception-line*/';

export class Statements {
  constructor(
    private readonly file: FileContext,
    private readonly fn: FunctionContext,
    private readonly expressions: Expressions,
    private readonly steps: Steps,
  ) {}

  /** `start` is that of its labels or its `export`, before which its probe must stand. */
  visit(node: Node, start = node.start): void {
    const { frame } = this.fn;
    const begin = (
      end: number,
      reads: (Node | null | undefined)[],
      details?: Partial<RecordedStatement>,
    ): void => {
      const step = this.steps.add(
        { start: node.start, end },
        reads.filter((each) => each != null),
        details,
      );
      if (this.expressions.probing) this.file.edits.insert(start, `${step};`);
    };
    this.file.ancestors.push(node);
    switch (node.type) {
      case 'LabeledStatement':
        this.visit(node.body, start);
        break;
      case 'ExportNamedDeclaration':
      case 'ExportDefaultDeclaration':
        if (node.declaration) this.visit(node.declaration, start);
        break;
      case 'BlockStatement':
        for (const each of node.body) this.visit(each);
        break;
      case 'FunctionDeclaration':
        this.file.ancestors.pop();
        return this.expressions.visitFunction(node);
      case 'ImportDeclaration':
      case 'ExportAllDeclaration':
      case 'EmptyStatement':
      case 'WithStatement':
        break;
      case 'IfStatement':
        begin(node.test.end, [node.test], this.steps.bodyLines(node, node.consequent));
        this.expressions.visit(node.test);
        this.#body(node.consequent);
        if (node.alternate) this.#body(node.alternate);
        break;
      case 'WhileStatement':
        this.#loopTest(node.test, node.start, this.steps.bodyLines(node, node.body));
        this.#body(node.body);
        break;
      case 'DoWhileStatement':
        this.#body(node.body);
        this.#loopTest(node.test, node.test.start);
        break;
      case 'ForStatement':
        begin((node.update ?? node.test ?? node.init)?.end ?? node.start + 3, [node.init]);
        this.#countingLoop(node);
        break;
      case 'ForInStatement':
      case 'ForOfStatement':
        begin(node.right.end, [node.right]);
        this.#iteratingLoop(node);
        break;
      case 'SwitchStatement':
        begin(node.discriminant.end, [node.discriminant]);
        this.expressions.visit(node.discriminant);
        for (const { test, consequent } of node.cases) {
          if (test) this.expressions.unprobed(test, node);
          for (const each of consequent) this.visit(each);
        }
        break;
      case 'TryStatement':
        this.#tryStatement(node);
        break;
      case 'ReturnStatement':
        begin(node.end, [node.argument]);
        this.#returnStatement(node);
        break;
      case 'ThrowStatement':
        begin(node.end, [node.argument]);
        if (this.expressions.probing) this.file.edits.insert(node.start, NO_BANNER);
        this.expressions.wrap(node.argument, `${frame}.throws(${node.start},(`, '))');
        break;
      case 'VariableDeclaration':
      case 'ClassDeclaration': {
        const declared = node.type === 'ClassDeclaration' ? targetsOf(node.id) : targetsOf(node);
        if (node.type === 'ClassDeclaration') begin(node.body.start, []);
        else if (node.kind === 'var' && node.declarations.every(({ init }) => !init)) break;
        else begin(node.end, node.declarations);
        for (const child of childrenOf(node)) this.expressions.visit(child);
        const probe = this.expressions.probing && variablesProbe(this.file, this.fn, declared);
        if (probe) this.file.edits.insert(node.end, `;${probe};`);
        break;
      }
      case 'ExpressionStatement':
        if (node.directive !== undefined) break;
        if (this.#isCompilerHelper(node.expression)) this.expressions.unprobed(node.expression, node);
        else {
          begin(node.end, [node.expression]);
          this.expressions.checked(node.expression);
        }
        break;
      default:
        // `break`, `continue`, `debugger`, and the expression of an `export default`.
        begin(node.end, [node]);
        this.file.ancestors.pop();
        return this.expressions.visit(node);
    }
    this.file.ancestors.pop();
  }

  /** The body of an `if` or a loop, in braces of ours. */
  #body(node: Node, before = '', after = ''): void {
    this.file.edits.insert(node.start, node.type === 'BlockStatement' && !before ? '' : `{${before}`);
    this.visit(node);
    this.file.edits.insert(node.end, node.type === 'BlockStatement' && !before ? '' : `${after}}`);
  }

  #loopTest(test: Node, start: number, details?: Partial<RecordedStatement>): void {
    const step = this.steps.add({ start, end: test.end }, [test], details);
    this.expressions.wrap(test, `${step},`, '');
  }

  /** The header is one step for its start, and one for each update with the test after it. */
  #countingLoop(node: acorn.ForStatement): void {
    const { edits, tables, variables } = this.file;
    const { init, test, update } = node;
    const fn = this.fn;
    const again = this.expressions.probing ? `${fn.frame}.at(${tables.lines.length - 1})` : '';
    if (init) this.expressions.visit(init);
    const declared =
      again && init?.type === 'VariableDeclaration' && variablesProbe(this.file, fn, targetsOf(init));
    if (declared) this.file.edits.insert(init.end, `,$bwi=${declared}`);
    if (test) {
      const inputs = again && variables && new StatementInputs(this.file, fn, test.start, [test]);
      const line = Math.abs(tables.lines.at(-1) ?? 0);
      if (inputs && fn.table.statements.at(-1)?.line === line)
        this.steps.describe(line, line, inputs.names, {});
      const probe = inputs && inputs.probe();
      this.expressions.wrap(test, probe ? `${fn.frame}.on&&${probe},` : '', '');
    }
    if (update) this.expressions.wrap(update, `${again},`, '');
    else
      this.file.edits.insert(edits.after(';', test?.end ?? edits.after(';', init?.end ?? node.start)), again);
    this.#body(node.body);
  }

  #iteratingLoop(node: Loop): void {
    const { frame } = this.fn;
    const probing = this.expressions.probing;
    const index = this.file.tables.lines.length - 1;
    const awaits = node.type === 'ForOfStatement' && node.await;
    this.expressions.unprobed(node.left, node);
    this.expressions.wrap(node.right, awaits ? `${frame}.delegates(` : '', awaits ? ')' : '');
    if (!probing) return this.#body(node.body);
    const next = `${frame}.iterates(${index});${variablesProbe(this.file, this.fn, targetsOf(node.left))};`;
    this.#body(node.body, awaits ? `${next}try{` : next, awaits ? `}finally{${frame}.pauses()}` : '');
  }

  #tryStatement({ block, handler, finalizer }: acorn.TryStatement): void {
    const { frame } = this.fn;
    const { values } = this.file.options;
    this.visit(block);
    if (handler) {
      const { param, body } = handler;
      if (param) this.expressions.unprobed(param, handler);
      else this.file.edits.insert(body.start, '($bwe)');
      const pattern = param?.type === 'Identifier' ? param.name : '';
      const step = this.steps.add({ start: handler.start, end: body.start + 1 }, []);
      const bound = variablesProbe(this.file, this.fn, targetsOf(param));
      this.file.edits.insert(
        body.start + 1,
        `${frame}.raised(${param ? pattern : '$bwe'});${step};${bound};`,
      );
      this.visit(body);
    }
    if (!finalizer) return;
    // A result that is waiting counts only if this block completes.
    if (values) this.file.edits.insert(finalizer.start + 1, `const $bwr=${frame}.takeResult();`);
    this.visit(finalizer);
    if (values) this.file.edits.insert(finalizer.end - 1, `;${frame}.result=$bwr`);
  }

  #returnStatement({ start, end, argument }: acorn.ReturnStatement): void {
    const { frame, depth } = this.fn;
    const recorded = this.file.options.values || depth === 0;
    if (argument) {
      if (recorded) this.file.edits.insert(argument.start, `${frame}.returns((`);
      this.expressions.checked(argument);
      if (recorded) this.file.edits.insert(argument.end, '))');
    } else if (recorded) {
      // A bare `return` ends at its line, but a call would go on into the next.
      const keywordEnd = start + 'return'.length;
      this.file.edits.insert(keywordEnd, ` ${frame}.returns()${end === keywordEnd ? ';' : ''}`);
    }
  }

  #isCompilerHelper(node: Node): boolean {
    if (node.type !== 'CallExpression' || node.callee.type !== 'Identifier') return false;
    return isNamingHelper(node) || !this.file.source.nameOf(node.callee, this.fn.source);
  }
}
