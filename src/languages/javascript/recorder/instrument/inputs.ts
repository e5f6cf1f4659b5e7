// What a statement reads, and which objects it hands to code that may change them unseen.
import type { AnyNode, CallExpression, NewExpression } from 'acorn';
import type { AccessPath, Inputs } from '../tables.js';
import type { FileContext, FunctionContext } from './context.js';
import { Paths } from './paths.js';
import { calleeOf, childrenOf, isFunction, targetsOf } from './syntax.js';

const CHANGES_RECEIVER =
  /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear)$/;
const MAY_CHANGE_RECEIVER = /^(set|add|append|insert|remove|write|update)/;
/** Calls of these come back soon, and leave their arguments as they are. */
const HARMLESS_OBJECT = /^(Math|Number|String|Boolean|Array|Symbol|JSON|Map|Set|\w*Error)$/;
const HARMLESS_METHOD = /^(get|has|keys|values|entries|slice|concat|join|includes|indexOf|char(Code)?At)$/;

export class StatementInputs {
  /** Every variable and path, as written. */
  readonly names = new Set<string>();
  /** It calls code that may not be recorded, and that may never return. */
  mayBlock = false;
  readonly #inputs: Inputs = { reads: [], passed: [] };
  readonly #paths: Paths;

  constructor(
    private readonly file: FileContext,
    private readonly fn: FunctionContext,
    offset: number,
    nodes: AnyNode[],
  ) {
    this.#paths = new Paths(file, fn, offset);
    for (const node of nodes) this.#visit(node);
  }

  /** The call that records them, if there is anything to record. */
  probe(): string | undefined {
    const { reads, passed } = this.#inputs;
    if (reads.length + passed.length === 0) return undefined;
    const index = this.file.tables.inputs.push(this.#inputs) - 1;
    return `${this.fn.frame}.uses(${index},${this.#paths.operands.join()})`;
  }

  #visit(node: AnyNode): void {
    if (isFunction(node) || node.type === 'ClassBody') return;
    const path = this.#paths.of(node);
    if (path) return this.#read(path);
    switch (node.type) {
      case 'CallExpression':
      case 'NewExpression':
        return this.#call(node);
      case 'VariableDeclarator':
        return node.init ? this.#visit(node.init) : undefined;
      case 'AssignmentExpression':
        if (node.operator !== '=') break;
        for (const target of targetsOf(node.left)) {
          if (target.type === 'MemberExpression' && target.computed) this.#visit(target.property);
        }
        return this.#visit(node.right);
      default:
    }
    for (const child of childrenOf(node)) this.#visit(child);
  }

  #read(path: AccessPath): void {
    if (this.names.has(path.text)) return;
    this.names.add(path.text);
    this.#inputs.reads.push(path);
    for (const key of path.keys) if (typeof key !== 'string') this.#read(key.path);
  }

  #call(call: CallExpression | NewExpression): void {
    const callee = calleeOf(call.callee);
    // An imported function is no method, whatever a compiler has made of its name.
    const imported = callee.type === 'MemberExpression' && this.#paths.isGeneratedModule(callee.object);
    const member = callee.type === 'MemberExpression' && !imported ? callee : undefined;
    const method = member?.property.type === 'Identifier' && !member.computed ? member.property.name : '';
    const head = member?.object ?? callee;
    const binding = head.type === 'Identifier' ? this.file.variables?.of(head) : undefined;

    if (!imported && callee.type !== 'Identifier') this.#visit(head);
    if (member?.computed) this.#visit(member.property);
    for (const argument of call.arguments) this.#visit(argument);

    const certain = CHANGES_RECEIVER.test(method);
    const receiver = (certain || MAY_CHANGE_RECEIVER.test(method)) && this.#paths.of(head);
    if (receiver) this.#inputs.passed.push({ path: receiver, certain });

    const recorded = !member && binding?.holds === 'function';
    const builtIn = head.type === 'Identifier' && !binding && HARMLESS_OBJECT.test(head.name);
    if (recorded || builtIn || certain || HARMLESS_METHOD.test(method)) return;
    this.mayBlock = true;
    for (const argument of call.arguments) {
      const path = this.#paths.of(argument);
      if (path) this.#inputs.passed.push({ path });
    }
  }
}
