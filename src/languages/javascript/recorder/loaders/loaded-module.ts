import Module, { type LoadFnOutput } from 'node:module';
import type { Instrumenting } from '../instrumenting.js';

type Strip = (code: string, options: object) => string;

/** What a `load` hook should pass on. CommonJS is left for `_compile`, unless a hook has supplied its code. */
export function instrumentLoaded(
  instrumenting: Instrumenting,
  url: string,
  loaded: LoadFnOutput,
): LoadFnOutput {
  const { format, source } = loaded;
  if (!source || !format?.startsWith('module')) return loaded;
  const text = typeof source === 'string' ? source : new TextDecoder().decode(source);
  const code = withoutTypes(text, format, url);
  if (code === undefined) return loaded;
  return { ...loaded, format: 'module', source: instrumenting.apply(code, url, { format: 'module' }) };
}

/** Does first what Node would do to its own TypeScript. Nothing if that fails, which is for Node to report. */
export function withoutTypes(
  code: string,
  format: string | undefined,
  sourceUrl: string,
): string | undefined {
  if (!format?.endsWith('typescript')) return code;
  const { stripTypeScriptTypes } = Module as unknown as { stripTypeScriptTypes: Strip };
  const transforms = (process.features as { typescript?: unknown }).typescript === 'transform';
  const emitWarning: unknown = Reflect.get(process, 'emitWarning');
  // The function warns that it is experimental.
  process.emitWarning = () => undefined;
  try {
    return stripTypeScriptTypes(code, transforms ? { mode: 'transform', sourceMap: true, sourceUrl } : {});
  } catch {
    return undefined;
  } finally {
    Object.assign(process, { emitWarning });
  }
}
