// Turns `cart.items[i]` into a path that the recorder can follow by itself, running no getter.
import type { AnyNode, Identifier, MemberExpression } from 'acorn';
import type { AccessPath, PathKey } from '../tables.js';
import type { FileContext, FunctionContext } from './context.js';

const TEXT_CHARS = 80;

/** Builds the paths of one probe, and the operands that the probe must pass for them. */
export class Paths {
  readonly operands: string[] = [];

  /** The probe stands at `offset`. */
  constructor(
    private readonly file: FileContext,
    private readonly fn: FunctionContext,
    private readonly offset: number,
  ) {}

  of(node: AnyNode): AccessPath | undefined {
    if (node.type === 'ChainExpression') return this.of(node.expression);
    if (node.type === 'ThisExpression')
      return { text: 'this', root: this.#operand('this', this.fn.thisMayThrow), keys: [] };
    if (node.type === 'Identifier') return this.#variable(node);
    if (node.type !== 'MemberExpression') return undefined;
    if (node.property.type === 'PrivateIdentifier') return this.#privateField(node, node.property.name);
    const imported = this.#imported(node);
    if (imported) return imported;
    const object = this.of(node.object);
    const key = object && this.#key(node);
    if (key === undefined || !object) return undefined;
    const written = node.computed ? `[${this.text(node.property)}]` : `.${key as string}`;
    return { ...object, text: object.text + written, keys: [...object.keys, key] };
  }

  /** Any expression, as near to how it was written as the compiled code allows. */
  text(node: AnyNode): string {
    const { source, edits } = this.file;
    if (node.type === 'Identifier') return source.nameOf(node, this.fn.source) ?? node.name;
    if (node.type === 'MemberExpression' && !this.isGeneratedModule(node.object)) {
      const key = node.computed ? `[${this.text(node.property)}]` : `.${this.#code(node.property)}`;
      return this.text(node.object) + key;
    }
    return edits.code
      .slice(node.start, Math.min(node.end, node.start + TEXT_CHARS))
      .replace(/\s+/g, ' ')
      .replace(/\(0, ?([\w$.]+)\)/g, '$1')
      .replace(/([\w$]+)\./g, (whole, name: string) =>
        source.isGenerated(name, this.fn.source) ? '' : whole,
      );
  }

  /** The frame of the call that owns this variable, if the probe can see one. */
  ownerOf(node: Identifier): FunctionContext | undefined {
    const owner = this.file.variables?.of(node)?.owner;
    let fn: FunctionContext | undefined = this.fn;
    while (fn && fn.node !== owner) fn = fn.outer;
    return fn;
  }

  #variable(node: Identifier): AccessPath | undefined {
    const binding = this.file.variables?.of(node);
    const owner = this.ownerOf(node);
    const text = this.file.source.nameOf(node, this.fn.source);
    if (!binding || !owner || !text) return undefined;
    const local = owner === this.fn;
    const readable = binding.readableFrom === 0 || (local && binding.readableFrom <= this.offset);
    const path: AccessPath = { text, root: this.#operand(node.name, !readable), keys: [] };
    if (!local || binding.assignedElsewhere || binding.readableFrom === Infinity)
      path.holder = [this.#operand(owner.frame), text];
    return path;
  }

  /** Only code inside the class can read it. If it is a getter, the recorder refuses to let that begin. */
  #privateField(node: MemberExpression, name: string): AccessPath | undefined {
    if (node.object.type !== 'ThisExpression') return undefined;
    const holder = this.#operand('this', this.fn.thisMayThrow);
    const text = `this.#${name}`;
    return { text, root: this.#operand(text, true), holder: [holder, `.#${name}`], keys: [] };
  }

  /** Compilers turn the import `rate` into `_pricing.rate`, behind a getter of their own. */
  #imported(node: MemberExpression): AccessPath | undefined {
    if (node.computed || !this.isGeneratedModule(node.object)) return undefined;
    const { source } = this.file;
    const property = this.#code(node.property);
    const place = source.start(node);
    const word = (place && source.wordAt(place)) ?? property;
    const throughNamespace =
      place && word !== property && source.textAt(place).startsWith(`${word}.${property}`);
    const text = throughNamespace ? `${word}.${property}` : word;
    const module = this.#code(node.object);
    const root = this.#operand(`${module}.${property}`, true);
    return { text, root, holder: [this.#operand(module, true), `.${property}`], keys: [] };
  }

  /** Whether a compiler made this variable, to hold a module's exports. */
  isGeneratedModule(node: AnyNode): boolean {
    if (node.type !== 'Identifier' || !this.file.source.isGenerated(node.name, this.fn.source)) return false;
    return node.name === 'exports' || this.file.variables?.of(node)?.holds === 'module';
  }

  #key({ property, computed }: MemberExpression): PathKey | undefined {
    if (!computed) return (property as Identifier).name;
    if (property.type === 'Literal') return String(property.value);
    if (property.type === 'BinaryExpression' && ['+', '-'].includes(property.operator)) {
      const { left, right, operator } = property;
      const path = this.of(left);
      if (!path || right.type !== 'Literal' || typeof right.value !== 'number') return undefined;
      return { path, plus: operator === '+' ? right.value : -right.value };
    }
    const path = this.of(property);
    return path && { path };
  }

  #operand(expression: string, mayThrow = false): number {
    const operand = mayThrow ? `${this.fn.frame}.peek(()=>${expression})` : expression;
    if (!this.operands.includes(operand)) this.operands.push(operand);
    return this.operands.indexOf(operand);
  }

  #code({ start, end }: AnyNode): string {
    return this.file.edits.code.slice(start, end);
  }
}
