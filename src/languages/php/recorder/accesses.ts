// What a statement reads and stores, as paths that runtime/recorder/Paths.php can follow without running any code.
import { childrenOf, nameOf, nodesIn, type Node } from '../syntax.js';

/** A variable or property by `name`, or an entry by its `literal` key or by the path of its `index`. */
export interface Path {
  text: string;
  holder?: Path;
  name?: string;
  literal?: string | number;
  index?: Path;
}

export interface Accesses {
  reads: Path[];
  /** One that is not `certain` may be left as it was: an argument, say, which may be a reference. */
  stores: (Path & { certain: boolean })[];
  /** It calls an assertion. */
  check: boolean;
}

const OWN_SCOPE = /^(closure|arrowfunc|class)$/;

export function accessesOf(expressions: Node[], targets: Node[] = []): Accesses {
  const reads = new Map<string, Path>();
  const stores = new Map<string, Path & { certain: boolean }>();
  let check = false;

  const store = (target: Node, certain: boolean): void => {
    const path = pathOf(target);
    if (path) stores.set(path.text, { ...path, certain: certain || stores.get(path.text)?.certain === true });
    if (target.kind === 'list' || target.kind === 'array') {
      for (const item of nodesIn(target.items)) nodesIn(item.value).forEach((each) => store(each, certain));
    } else if (target.kind === 'offsetlookup') {
      // An array is a value, so a store into it is a store of what holds it.
      nodesIn(target.what).forEach((holder) => store(holder, false));
    }
  };

  const visit = (node: Node, outermost: boolean): void => {
    if (OWN_SCOPE.test(node.kind) || node.kind === 'staticlookup') return;
    const path = pathOf(node);
    if (path) {
      if (path.text !== '$this') reads.set(path.text, path);
      return nodesIn(node.offset).forEach((key) => visit(key, false));
    }
    let inner = childrenOf(node);
    if (/^assign(ref)?$/.test(node.kind)) {
      nodesIn(node.left).forEach((target) => store(target, outermost && node.operator !== '??='));
      const keys = nodesIn(node.left).flatMap((target) => nodesIn(target.offset));
      if ((node.operator ?? '=') === '=') inner = [...nodesIn(node.right), ...keys];
    } else if (node.kind === 'pre' || node.kind === 'post') {
      nodesIn(node.what).forEach((target) => store(target, outermost));
    } else if (node.kind === 'call') {
      const [callee] = nodesIn(node.what);
      const isMethod = callee?.kind.endsWith('lookup') === true;
      check ||= nameOf(isMethod ? callee.offset : callee).startsWith('assert');
      nodesIn(node.arguments).forEach((argument) => pathOf(argument) && store(argument, false));
      if (isMethod) inner = [...nodesIn(callee.what), ...nodesIn(node.arguments)];
    }
    inner.forEach((child) => visit(child, false));
  };

  expressions.forEach((each) => visit(each, true));
  targets.forEach((each) => store(each, true));
  return { reads: [...reads.values()], stores: [...stores.values()], check };
}

function pathOf(node: Node): Path | undefined {
  if (node.kind === 'variable' && typeof node.name === 'string') {
    const name = decoded(node.name);
    return { text: `$${name}`, name };
  }
  const [holder] = /^((nullsafe)?property|offset)lookup$/.test(node.kind)
    ? nodesIn(node.what).map(pathOf)
    : [];
  const [key] = nodesIn(node.offset);
  if (!holder || !key) return undefined;
  if (node.kind !== 'offsetlookup') {
    const name = decoded(nameOf(key));
    return key.kind === 'identifier' ? { text: `${holder.text}->${name}`, holder, name } : undefined;
  }
  const written = String(key.value);
  if (key.kind === 'string')
    return { text: `${holder.text}['${decoded(written)}']`, holder, literal: decoded(written) };
  if (key.kind === 'number' && /^(0|[1-9]\d{0,8})$/.test(written))
    return { text: `${holder.text}[${written}]`, holder, literal: Number(written) };
  const index = pathOf(key);
  return index && { text: `${holder.text}[${index.text}]`, holder, index };
}

/** The source is parsed as bytes. */
export function decoded(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}
