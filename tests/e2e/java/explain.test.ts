import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import type { Explanation } from '../../../src/protocol/history.js';
import { JUNIT4_JARS, ROOT, TOOLS } from '../../support/environment.js';
import { JAVA, needs } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';

needs(...JAVA);

const QUICK = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
const REPOSITORY = path.join(TOOLS, 'java/maven-repository');
const BUILD_MS = 400_000;
vi.setConfig({ testTimeout: BUILD_MS + 60_000 });

test.each([
  ['mvn', 'mvn -o -q test -Dtest=CartTest', undefined],
  ['gradle', 'gradle --offline test --tests CartTest', 'b_totals'],
])(
  '%s: tests are told apart, and origin leads from the assertion to the write',
  async (tool, command, part) => {
    needs(tool);
    const cwd = project('java/junit', { 'gradle.properties': `org.gradle.jvmargs=${QUICK}\n` });
    cpSync(path.join(ROOT, 'scripts/setup/java'), cwd, { recursive: true });
    const env = {
      MAVEN_OPTS: `${QUICK} -Dmaven.repo.local=${REPOSITORY}`,
      GRADLE_USER_HOME: path.join(TOOLS, 'java/gradle-home'),
      GRADLE_OPTS: QUICK,
    };
    const { call } = await startServer();
    const { data, text } = await call<Explanation>('explain', {
      command,
      cwd,
      env,
      test: part,
      timeout_ms: BUILD_MS,
    });
    expect(data.tests, text).toEqual({ passed: 0, failed: 3 });
    expect(text).toMatch(/shop.CartTest.b_totals failed at .*expected: <10> but was: <7>/);
    expect(data.output).toBe('printed 1001\nlogged 2002\n');
    expect(data.suspects?.map((each) => each.function).sort()).toEqual(['Cart.add', 'Cart.total']);
    expect(text).toMatch(/Cart.add\(price=5, quantity=2\).* set total=7/);
    expect((await call('history', { origin: 'cart' })).text).toMatch(/Cart.java:8 set total=7/);
  },
);

const PROGRAM = `import java.util.*;
public class Main {
  static class Loud extends AbstractList<Integer> {
    public Integer get(int at) { System.out.println("get"); return 1; }
    public int size() { System.out.println("size"); return 1; }
    public String toString() { System.out.println("toString"); return ""; }
  }
  static class Base { Base(int n) { if (n < 0) throw new IllegalStateException("negative"); } }
  static class Derived extends Base { double half; Derived(int n) { super(n > 5 ? 5 : n); half = n / 2.0; } }
  static long sum(int[] counts, List<Integer> wrapped) {
    long sum = 0;
    for (int i = 0; i < counts.length; i++) {
      counts[i] += 10;
      sum += counts[i];
    }
    return sum;
  }
  public static void main(String[] args) {
    List<String> words = new ArrayList<>();
    words.add("b");
    try { new Derived(-1); } catch (IllegalStateException refused) { System.out.println("refused"); }
    Derived made = new Derived(args.length == 0 ? 3 : 4);
    long total = sum(new int[] {1, 2}, Collections.unmodifiableList(new Loud()));
    words.forEach(word -> System.out.println(word + total));
    String missing = words.size() > 5 ? "" : null;
    long kept = words.stream()
        .filter(word -> word.isEmpty())
        .count();
    System.out.println(missing.length());
  }
}
`;

test('a program runs as it would alone, and its values are shown without its own methods', async () => {
  const cwd = project({ 'Main.java': PROGRAM });
  const { call } = await startServer();
  const { data, text } = await call<Explanation>('explain', {
    command: 'java Main.java',
    cwd,
    timeout_ms: BUILD_MS,
  });
  expect(text).toMatch(/failed at Main.java:29: java.lang.NullPointerException/);
  expect(data.output).toMatch(/^refused\nb23\nException in thread "main"/);
  const calls = (await call('history', { start: 0 })).text;
  expect(calls).toContain('Main.Base.new(n=-1) threw IllegalStateException: negative');
  expect(calls).toMatch(/Main.Derived.new\(n=3\).* set half=1.5, from #1 Main.main/);
  expect(calls).toMatch(/Main.sum\(counts=int\[2\] \{1, 2\}, .*-> 23/);
  expect((await call('history', { line: 'Main.java:13' })).text).toMatch(/counts\[i\]=11[^]*counts\[i\]=12/);
  expect((await call('history', { line: 'Main.java:26' })).text).toContain('Main.java:26 ran 1 time');
  expect((await call('history', { origin: 'words' })).text).toContain('List(1) ["b"]');
});

const INTERRUPTED = `public class Main {
  static int kept(int n) {
    int twice = n * 2;
    try {
      return twice;
    } finally {
      twice = 0;
    }
  }
  static void closed(int n) {
    try (java.io.StringReader reader = new java.io.StringReader("")) {
      throw new IllegalStateException("got " + n, new Error("the cause"));
    } finally {
      n = 0;
    }
  }
  public static void main(String[] args) {
    int chosen = switch (args.length) {
      case 0 -> {
        int four = kept(2);
        yield four;
      }
      default -> 1;
    };
    closed(chosen);
  }
  static void locked() { synchronized (Main.class) { kept(1); } }
}
`;

test('a statement that goes on after other lines has run once', async () => {
  const { call } = await startServer();
  const cwd = project({ 'Main.java': INTERRUPTED });
  const { text } = await call('explain', { command: 'java Main.java', cwd, timeout_ms: BUILD_MS });
  expect(text).toContain('caused by java.lang.Error: the cause (Main.java:12)');
  expect(text).not.toContain('javac -g');
  const history = async (args: Record<string, unknown>) => (await call('history', args)).text;
  expect(await history({ line: 'Main.java:5' })).toMatch(/ran 1 time[^]*read twice=4; returned 4/);
  expect(await history({ line: 'Main.java:11' })).toContain('ran 1 time');
  expect(await history({ line: 'Main.java:18' })).toMatch(/ran 1 time[^]*set chosen=4/);
  expect(await history({ origin: 'chosen', call: 1 })).toContain('Main.java:18 set chosen=4');
  expect(await history({ origin: 'four', call: 1 })).toMatch(/:5 returned 4.*\n.*:3 set twice=4/);
  for (const each of [2, 3]) expect(await history({ call: each })).not.toContain('not run');
});

test('JUnit 4 by itself', async () => {
  needs('mvn');
  const cwd = project('java/junit');
  const classPath = ['out', ...JUNIT4_JARS].join(path.delimiter);
  const sources = ['src/main/java/shop/Cart.java', 'src/test/java/shop/VintageTest.java'];
  execFileSync('javac', ['-g', '-cp', classPath, '-d', 'out', ...sources], { cwd });
  const { call } = await startServer();
  const command = `java -cp '${classPath}' org.junit.runner.JUnitCore shop.VintageTest`;
  const { data, text } = await call<Explanation>('explain', { command, cwd, timeout_ms: BUILD_MS });
  expect(data.tests, text).toEqual({ passed: 1, failed: 1 });
  expect(data.suspects?.[0]?.function).toBe('Cart.total');
});

test('an element that is out of bounds is not shown with the value of the turn before', async () => {
  const source = `public class Main {
  public static void main(String[] args) {
    int[] counts = {7};
    int sum = 0;
    for (int i = 0; i <= 1; i++)
      sum += counts[i];
  }
}
`;
  const cwd = project({ 'Main.java': source });
  execFileSync('javac', ['-g', 'Main.java'], { cwd });
  const { call } = await startServer();
  const { text } = await call('explain', { command: 'java -cp . Main', cwd, timeout_ms: BUILD_MS });
  expect(text).toContain('failed at Main.java:6');
  expect(text).not.toContain('counts[i]=7');
});
