import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { LanguageRow } from '../../../support/language-row.js';
import { javac } from '../../java/javac.js';

/** Class files by source text: javac would cost more than most tests do. */
const compiled = new Map<string, Buffer>();

const java: LanguageRow = {
  title: 'java',
  language: 'java',
  needs: ['java', 'javac'],
  fixture: 'java/basic',
  file: 'Main.java',
  build(folder) {
    const source = readFileSync(path.join(folder, 'Main.java'), 'utf8');
    const classFile = path.join(folder, 'classes/Main.class');
    const known = compiled.get(source);
    mkdirSync(path.dirname(classFile), { recursive: true });
    if (known) writeFileSync(classFile, known);
    else javac(folder, '-g', 'Main.java');
    compiled.set(source, readFileSync(classFile));
  },
  command: 'java -cp classes Main',
  crash: /IllegalStateException: exploded at depth 3/,
  lacks: ['interrupting'],
  separateDebugger: true,
  withFakeDebugger: (_folder, script) => ({ adapter_options: { debuggerJava: script } }),
};

export default java;
