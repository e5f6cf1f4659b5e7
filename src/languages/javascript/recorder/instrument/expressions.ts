// The probes inside one function's expressions. No callee is ever wrapped, since V8 quotes callees in messages such
// as "cart.total is not a function".
import type { AnyNode as Node } from 'acorn';
import { Assignment } from './assignments.js';
import type { FileContext, FunctionContext } from './context.js';
import { childrenOf, isAnonymousFunction, isFunction, targetsOf, type AnyFunction } from './syntax.js';

const ASSERTION =
  /^(await |return )?(\w+\.)?(expect(\(|\.poll|\.soft)|assert\w*[.(]|(ok|(not)?(deep)?(strict)?equal|throws|rejects)\()|^[^=]*\.should\./i;
/** These return even when they have failed. */
const DEFERRED_ASSERTION = /Snapshot\(/;
const LOGICAL = /^(\?\?|\|\||&&)=$/;

export class Expressions {
  /** False in code that gets no probes of its own, such as a parameter's default. Functions in it still do. */
  probing = false;

  constructor(
    private readonly file: FileContext,
    private readonly fn: FunctionContext,
    readonly visitFunction: (node: AnyFunction) => void,
  ) {}

  /** A statement's whole expression. In test code, an assertion that completes is a passed check. */
  checked(node: Node): void {
    const { source, edits } = this.file;
    const place =
      this.probing && this.fn.source.test && /Call|Await|Member/.test(node.type) && source.start(node);
    const asserts =
      place &&
      ASSERTION.test(source.textAt(place)) &&
      !DEFERRED_ASSERTION.test(edits.code.slice(node.start, node.end));
    this.wrap(node, asserts ? `${this.fn.frame}.checks().checked(` : '', asserts ? ')' : '');
  }

  visit(node: Node): void {
    if (isFunction(node)) return this.visitFunction(node);
    if (node.type === 'PropertyDefinition' || node.type === 'StaticBlock') {
      if (this.probing) return this.unprobed(node);
    }
    this.file.ancestors.push(node);
    if (!this.probing || !this.#probed(node)) for (const child of childrenOf(node)) this.visit(child);
    this.file.ancestors.pop();
  }

  /** Says whether this kind of expression has a probe. If so, all that is in it has been visited. */
  #probed(node: Node): boolean {
    const { frame } = this.fn;
    if (node.type === 'AwaitExpression' || node.type === 'YieldExpression') {
      const yielding = node.type === 'YieldExpression' && (node.delegate ? 'delegates' : 'yields');
      const pausing = `${frame}.${yielding || 'pauses'}(`;
      // In a message, V8 calls an optional chain "(intermediate value)", as it does an `await`.
      this.file.edits.insert(node.start, `${frame}?.resumes(`);
      if (node.argument) this.wrap(node.argument, `${pausing}(`, '))');
      this.file.edits.insert(node.end, node.argument ? ')' : ` ${pausing}))`);
      return true;
    }
    if (!this.file.variables) return false;
    if (node.type === 'UpdateExpression') return this.#assignment(node, node.argument);
    if (node.type === 'UnaryExpression' && node.operator === 'delete')
      return node.argument.type === 'MemberExpression' && this.#assignment(node, node.argument);
    if (node.type !== 'AssignmentExpression') return false;
    return (
      !(node.left.type === 'MemberExpression' && isAnonymousFunction(node.right)) &&
      this.#assignment(node, node.left)
    );
  }

  #assignment(node: Node, pattern: Node): true {
    const assignment = new Assignment(this.file, this.fn);
    const kept: [Node, string][] = [];
    for (const target of targetsOf(pattern)) {
      if (target.type === 'Identifier') assignment.addVariable(target);
      else kept.push(...assignment.addProperty(target, node.type === 'UnaryExpression'));
    }
    // A function would lose its name inside a call.
    const isLogical =
      node.type === 'AssignmentExpression' && LOGICAL.test(node.operator) && !isAnonymousFunction(node.right);
    const [before, after] = assignment.around(isLogical ? 'storedIfAssigned' : 'stored');
    this.file.edits.insert(node.start, before);
    for (const [part, name] of kept) this.file.edits.insert(part.start, `(${name}=(`);
    this.visit(pattern);
    for (const [part] of kept) this.file.edits.insert(part.end, '))');
    if (isLogical && before) this.wrap(node.right, `${this.fn.frame}.assigns((`, '))');
    else if (node.type === 'AssignmentExpression') this.visit(node.right);
    this.file.edits.insert(node.end, after);
    return true;
  }

  wrap(node: Node, before: string, after: string): void {
    const probing = this.probing;
    if (probing) this.file.edits.insert(node.start, before);
    this.visit(node);
    if (probing) this.file.edits.insert(node.end, after);
  }

  /** Visits only the functions inside this node. */
  unprobed(node: Node, parent?: Node): void {
    const probing = this.probing;
    this.probing = false;
    this.file.ancestors.push(parent ?? node);
    for (const child of parent ? [node] : childrenOf(node)) this.visit(child);
    this.file.ancestors.pop();
    this.probing = probing;
  }
}
