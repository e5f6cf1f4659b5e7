// Loads TypeScript with the compiler itself: Wine 8 cannot run esbuild, on which tsx stands.
import { existsSync, readFileSync } from 'node:fs';
import { URL } from 'node:url';
import ts from 'typescript';

const compilerOptions = {
  target: 'ES2023',
  module: 'ESNext',
  verbatimModuleSyntax: true,
  inlineSourceMap: true,
};

export function resolve(specifier, context, next) {
  const source = specifier.replace(/\.js$/, '.ts');
  const isSource = specifier.startsWith('.') && existsSync(new URL(source, context.parentURL));
  return next(isSource ? source : specifier, context);
}

export function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context);
  const { outputText } = ts.transpileModule(readFileSync(new URL(url), 'utf8'), {
    compilerOptions,
    fileName: url,
  });
  return { format: 'module', source: outputText, shortCircuit: true };
}
