// From a position in instrumented code back to the code as it was.
import type { SourcePlace } from '../../../../protocol/test-events.js';
import { lastAtMost, Lines } from '../positions.js';
import type { RecordedFile } from '../runtime/recorded-file.js';

const known = new WeakMap<RecordedFile, OriginalCode>();

export class OriginalCode {
  readonly lines: Lines;
  readonly #offsets: number[];

  private constructor(private readonly file: RecordedFile) {
    this.lines = new Lines(file.code());
    this.#offsets = file.tables.insertions.filter((_, index) => index % 2 === 0);
  }

  static of(file: RecordedFile): OriginalCode {
    let code = known.get(file);
    if (!code) known.set(file, (code = new OriginalCode(file)));
    return code;
  }

  /** Lines and columns are V8's, from 1. A position inside an insertion becomes the place where that was made. */
  column(line: number, instrumented: number): number {
    const { insertions, columnOffset } = this.file.tables;
    const start = this.lines.start(line);
    const shift = (line === 1 ? columnOffset : 0) + 1;
    let offset = start + instrumented - shift;
    for (
      let index = lastAtMost(this.#offsets, start - 1) + 1;
      (this.#offsets[index] ?? Infinity) < offset;
      index++
    )
      offset = Math.max(this.#offsets[index] as number, offset - (insertions[index * 2 + 1] as number));
    return offset - start + shift;
  }

  /** Nowhere, for code that a compiler added or that comes from a bundled dependency. */
  placeInSource(offset: number): SourcePlace | undefined {
    const { file, mapping } = this.file.tables;
    if (!mapping) return { file, line: this.lines.lineAt(offset) };
    const [source = -1, line = 0] = mapping.places[lastAtMost(mapping.offsets, offset)] ?? [];
    const sourceFile = mapping.files[source];
    return sourceFile === undefined ? undefined : { file: sourceFile, line };
  }

  /** Of a column that is already the original's. */
  offset(line: number, column: number): number {
    return this.lines.start(line) + column - 1 - (line === 1 ? this.file.tables.columnOffset : 0);
  }
}
