// The probes that record what an assignment or a declaration stored.
import type { AnyNode, Identifier, MemberExpression } from 'acorn';
import type { Target } from '../tables.js';
import type { FileContext, FunctionContext } from './context.js';
import { Paths } from './paths.js';

/** The targets of one assignment, and the operands that its probe passes for them. */
export class Assignment {
  readonly #targets: Target[] = [];
  readonly #operands: string[] = [];
  readonly #temporaries: string[] = [];
  readonly #paths: Paths;

  constructor(
    private readonly file: FileContext,
    private readonly fn: FunctionContext,
  ) {
    this.#paths = new Paths(file, fn, Infinity);
  }

  addVariable(node: Identifier): void {
    const owner = this.#paths.ownerOf(node);
    const name = this.file.source.nameOf(node, this.fn.source);
    if (!owner || !name) return;
    if (owner === this.fn && !this.file.variables?.of(node)?.shared)
      this.#add({ kind: 'local', name }, node.name);
    else this.#add({ kind: 'shared', name }, node.name, owner.frame);
  }

  /** Keeps the object and the key as the program computes them. Returns the temporary variable for each. */
  addProperty(node: MemberExpression, deleted: boolean): Map<AnyNode, string> {
    const kept = new Map<AnyNode, string>();
    if (node.object.type === 'Super') return kept;
    const keep = (part: AnyNode): string => {
      const { temporaries } = this.fn;
      const name = `$bwt${temporaries.used++}`;
      temporaries.declared = Math.max(temporaries.declared, temporaries.used);
      this.#temporaries.push(name);
      kept.set(part, name);
      return name;
    };
    const { property, computed } = node;
    const text = this.#paths.text(node);
    const object = node.object.type === 'ThisExpression' ? 'this' : keep(node.object);
    if (property.type === 'PrivateIdentifier') {
      const value = `${this.fn.frame}.peek(()=>${object}.#${property.name})`;
      this.#add({ kind: 'private', text, key: `.#${property.name}` }, object, value);
    } else {
      const key = computed ? keep(property) : JSON.stringify((property as Identifier).name);
      this.#add({ kind: deleted ? 'deleted' : 'property', text, computed }, object, key);
    }
    return kept;
  }

  /** The text before and after the expression whose result the probe passes on. */
  around(probe: 'stored' | 'storedIfAssigned' = 'stored'): [string, string] {
    if (this.#targets.length === 0) return ['', ''];
    const index = this.file.tables.targets.push(this.#targets) - 1;
    // Cleared, so that they keep no object alive.
    const clearing = this.#temporaries.length > 0 ? `,${this.#temporaries.join('=')}=0` : '';
    return [`${this.fn.frame}?.${probe}(${index},`, `,${this.#operands.join()}${clearing})`];
  }

  #add(target: Target, ...operands: string[]): void {
    this.#targets.push(target);
    this.#operands.push(...operands);
  }
}

/** An expression that records these variables as they are now, or nothing. */
export function variablesProbe(file: FileContext, fn: FunctionContext, targets: AnyNode[]): string {
  if (!file.variables) return '';
  const assignment = new Assignment(file, fn);
  for (const target of targets) if (target.type === 'Identifier') assignment.addVariable(target);
  const [before, after] = assignment.around();
  return before && `${fn.frame}.on&&${before}0${after}`;
}
