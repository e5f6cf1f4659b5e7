import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sanitise } from '../../../src/render/sanitise.js';
import { findSecretsOfValue, Masker, maskFilled, maskText } from '../../../src/support/mask.js';

// Put together here, so that no scanner takes them for real ones.
const noise = (length: number) => 'a1B2c3D4e5'.repeat(10).slice(0, length);
const jwt = ['ey' + 'J' + noise(20), 'ey' + 'J' + noise(30), noise(43)].join('.');
const pem = (edge: string) => `-----${edge} RSA PRIVATE` + ' KEY-----';

describe('maskText', () => {
  test.each([
    'AK' + 'IA' + noise(16).toUpperCase(),
    'AI' + 'za' + noise(35),
    'gh' + 'p_' + noise(36),
    'github' + '_pat_' + noise(60),
    'xo' + 'xb-1234567890-' + noise(24),
    'sk' + '_live_' + noise(24),
    'sk' + '-proj-' + noise(48),
    'sk' + '-' + noise(48),
    jwt,
    jwt.slice(0, 40),
  ])('knows token %# by its shape', (token) => {
    expect(maskText(`got ${token}, then 'a\\n${token}'`)).toBe("got <masked>, then 'a\\n<masked>'");
  });

  test('hides a private key, whole, escaped or cut short', () => {
    for (const gap of ['\n', '\\n']) {
      const key = [pem('BEGIN'), noise(64), noise(64), pem('END')].join(gap);
      expect(maskText(`${key} after`)).toBe(`${pem('BEGIN')}<masked>${pem('END')} after`);
      expect(maskText(`'${key.slice(0, 70)}… (900 chars)`)).toBe(`'${pem('BEGIN')}<masked>… (900 chars)`);
    }
  });

  // § stands for the secret.
  test.each([
    "Config(user='ann', password='§', port=5432)",
    "{'db_password': b'§'}",
    '{"api_key": "§", "n": 1}',
    '"{\\"apiKey\\": \\"§\\"}"',
    "{ clientSecret: '§' }",
    'main.Config {User: "ann", Password: "§"}',
    '{User:ann Password:§}',
    'password := "§"',
    '{password = 0x00005555 "§", n = 1}',
    'char password[] = "§";',
    'Config { password: Some("§") }',
    'Config[user=ann, password=§]',
    'java -Ddb.password=§ Main',
    '#<Config @password="§">',
    '{:password=>"§"}',
    "['password' => '§']",
    '[password] => §',
    '["password"]=>\n  string(7) "§"',
    'password: str = "§"',
    'if password == "§":',
    "os.environ['API_KEY'] = '§'",
    'API_KEY=§ PGPASSWORD=§ npm test',
    'mysql --password § --host db',
    'tool --api-key=§',
    "['tool', '--password', '§']",
    'password: §\nuser: ann',
    'Server=db;Password=§;Port=1',
    'postgres://ann:§@db:5432/shop',
    'redis://:§@cache',
    'GET /a?page=2&token=§&sig=§&key=§#top',
    'Authorization: Basic §',
    "curl -H 'Authorization: Bearer §' x",
    "{'Authorization': '§'}",
    "password='§",
    'Server=db;Uid=sa;Pwd=§;Port=1',
    "[('x-api-key', '§'), ('accept', 'json')]",
    "[(b'x-api-key', b'§')]",
    "Config(passwords=['§', '§'], user='ann')",
    "{'secrets': {'db': '§'}, 'user': 'ann'}",
    "{ apiKeys: [ '§' ], name: 'a' }",
  ])('masks %s', (template) => {
    expect(maskText(template.replaceAll('§', 'hunter2'))).toBe(template.replaceAll('§', '<masked>'));
  });

  test('masks all of an awkward password', () => {
    expect(maskText(`password='it\\'s a "b", c' n=1`)).toBe("password='<masked>' n=1");
    expect(maskText('DB_PASSWORD=a,b;c(d)e run')).toBe('DB_PASSWORD=<masked> run');
    expect(maskText("[('Authorization', 'Basic eDp5')]")).toBe("[('Authorization', '<masked>')]");
    expect(maskText('amqp://ann:p@ss@host/x')).toBe('amqp://ann:<masked>@host/x');
    expect(maskText(`password="${'x'.repeat(5000)}" n=1`)).toBe('password="<masked>" n=1');
  });

  test('masks a vague name only when its value looks like a credential', () => {
    expect(maskText(`token='${noise(32)}' MAPS_KEY=${noise(20)}`)).toBe("token='<masked>' MAPS_KEY=<masked>");
  });

  test.each([
    "token='IDENT' key='name' max_tokens=5",
    "Token(kind='NUMBER', token='12345678901234567890')",
    "token='a_rather_long_identifier_2'",
    `key='${noise(32)}' cache_key='${noise(32)}'`,
    'password=None api_key=null secret=nil is_secret=True',
    `password='' apiKey: ""`,
    'n = len(password)',
    'password = input("Password: ")',
    'print("password:", password, "x")',
    'def login(user: str, password: str) -> bool:',
    'connect(password=password, api_key=cfg.api_key)',
    'password = request.form["password"]',
    "fields = ['password', 'email']",
    'password_file=/etc/pw PWD=/home/ann/a1b2c3d4e5f6g7h8',
    'API_KEY=$API_KEY run --password "${PW}"',
    'Invalid password: too short',
    'tests passed: 3, first_pass=yes, author="Ann"',
    'http://localhost:3000/@scope/pkg ssh://git@host/repo',
    'task-runner-with-a-very-long-name sk-learn',
    `if text.startswith("${pem('BEGIN')}"): return 1`,
    'secret::Store::open()',
    'passwords = [password]; secrets = {"db": row["db"]}',
    'conn = "Uid=sa;Pwd=" + password + ";"',
    'A=1;PWD=/home/ann',
    "token='identifier_v2_x86_64'",
    "fields = ['password', 'password2']",
    'GET /a?key=value&code=404',
    'case askPassword: // later',
    'def connect(password=None):',
    'headers.set("Authorization", "Basic " + encoded)',
    'Authorization: `Bearer ${token}`',
    'hidden = ["Authorization", "Cookie"]',
    "user_pass = '%s:%s' % pair",
  ])('leaves %s', (text) => {
    expect(maskText(text)).toBe(text);
  });

  test('changes nothing the second time', () => {
    const words = ['password', 'token', '=', ': ', "'", '"', ' ', '\n', 'x1', '&', '--', '://', '@', jwt];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...words)), (parts) => {
        const once = maskText(parts.join(''));
        expect(maskText(once)).toBe(once);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  // In quadratic time, each of these would outlast the test's deadline many times over.
  test.each([
    'a',
    'key',
    'token=',
    'token="x ',
    'eyJ',
    'eyJ-',
    '\\neyJ',
    '://a:',
    '?sig',
    'Bearer ',
    'password ',
    'secrets=[[',
    `${pem('BEGIN')}!`,
    `${pem('END')}a`,
  ])('gets through a megabyte of %s', (piece) => {
    const text = piece.repeat(1_000_000 / piece.length);
    expect(maskText(`${text}\npassword='x'`).endsWith("password='<masked>'")).toBe(true);
  });
});

describe('a value with a name', () => {
  const maskNamed = (name: string, value: string) =>
    new Masker().mask(value, findSecretsOfValue(name, value));

  test.each([
    ['password', "'hunter2'"],
    ['password', '0x00005555 "hunter2"'],
    ['password', '123456'],
    ['password', '[104, 117, 110, 116, 101, 114]'],
    ['password', "Password(text='abc')"],
    ['passwords[0]', "'abc'"],
    ['$dbPassword', '"hunter2"'],
    ['cfg.db_password', "b'hunter2'"],
    ["os.environ['API_KEY']", "'abc'"],
    ['os.getenv("API_KEY", "dev")', "'abc'"],
    ['headers["x-api-key"]', "'abc'"],
    ['user.getPassword()', '"abc"'],
    ['password.strip()', "'abc'"],
    ['AWS_SECRET_ACCESS_KEY', 'abc'],
    ['token', `'${noise(32)}'`],
    ['token', `Some("${noise(32)}")`],
  ])('masks %s = %s', (name, value) => {
    expect(maskNamed(name, value)).toBe('<masked>');
  });

  test.each([
    ['token', "'while'"],
    ['token', "Token(kind='NUMBER', text='1')"],
    ['token', '0x00007ffd1a2b3c4d'],
    ['key', `'${noise(32)}'`],
    ['max_tokens', '5'],
    ['password', 'None'],
    ['password', "''"],
    ['password', '0x0000000000000000'],
    ['len(password)', '1024'],
    ['password.length', '7'],
    ['typeof password', "'string'"],
    ['password == guess', 'False'],
    ['check_password', '<function check_password at 0x7f>'],
    ['secret', '42'],
    ['secret2', '[1, 2]'],
    ['authorization', "Exception('denied')"],
    ['token', "'identifier_v2_x86_64'"],
    ['secrets', "<module 'secrets' from '/lib/secrets.py'>"],
    ['digest', `'${noise(64)}'`],
  ])('leaves %s = %s', (name, value) => {
    expect(maskNamed(name, value)).toBe(value);
  });

  test('looks inside the value of a harmless name', () => {
    expect(maskNamed('cfg', "{'password': 'x'}")).toBe("{'password': '<masked>'}");
  });
});

describe('a private key', () => {
  const body = [noise(64), noise(65).slice(1), 'Zm9v=='];
  const lines = [pem('BEGIN'), ...body, pem('END')];
  const leaks = (result: unknown) => /a1B2|Zm9v/.test(JSON.stringify(result));

  test.each([
    ['a logger', lines.map((line) => `[12:00:01] INFO ${line}`).join('\n')],
    ['a list', JSON.stringify(lines)],
    ["Node's console.log", lines.map((line) => `'${line}\\n'`).join(' +\n  ')],
    ['the tail of a stream', lines.slice(1).join('\n')],
  ])('is masked as %s gives it', (_, text) => expect(leaks(maskText(text))).toBe(false));

  test('is masked in any page of a source file or of a string', () => {
    for (const page of [lines, lines.slice(0, 2), lines.slice(1, 2), lines.slice(1, 4), lines.slice(2)]) {
      const safe = sanitise({ lines: page, expression: 'text', value: `'${page.join('\\n')}\\n'` }, true);
      expect([leaks(safe), safe.lines.length]).toEqual([false, page.length]);
    }
    const certificate = [...body, '-----END CERTIFICATE-----'];
    expect(sanitise({ lines: certificate }, true).lines).toEqual(certificate);
  });
});

test('what is masked in a value stays masked among its members', () => {
  const opened = (expression: string, value: string, members: string[]) => {
    const children = members.map((member, at) => ({ name: String(at), value: member }));
    return sanitise({ expression, value, children }, true).children.map((child) => child.value);
  };
  expect(opened('passwords', "['abc', …]", ["'abc'", "'later'", 'None'])).toEqual([
    '<masked>',
    '<masked>',
    'None',
  ]);
  expect(opened('pair', "('x-api-key', 'k1')", ["'x-api-key'", "'k1'"])).toEqual(["'x-api-key'", '<masked>']);
  expect(opened('cfg', "Cfg(passwords=['abc'], user='ann')", ["'ann'"])).toEqual(["'ann'"]);
  expect(opened('password', "b'hu'", ['104', '117'])).toEqual(['<masked>', '<masked>']);
});

test('masks differ where the secrets do, and only there', () => {
  const url = (key: string) => `'http://h/?key=${key}&page=1'`;
  expect(maskText(`assert ${url('k1')} == ${url('k2')}, not ${url('k1')}`)).toBe(
    `assert ${url('<masked>')} == ${url('<masked: different value 2>')}, not ${url('<masked>')}`,
  );
  const once = sanitise({ expected: url('k1'), actual: url('k2'), text: 'API_KEY=a1 API_KEY=a2' }, true);
  expect(once.actual).toContain('different');
  expect(sanitise(once, true)).toEqual(once);
  const rows = ["'a'", "'a'", "'b'"].map((password) => ({ values: { password } }));
  expect(
    sanitise({ lines: ['password = "a"'], rows }, true).rows.map(({ values }) => values.password),
  ).toEqual(['<masked>', '<masked>', '<masked: different value 2>']);
});

test("a log message is masked by its expressions' names", () => {
  const template = [
    { expression: 'user' },
    { text: ' has ' },
    { expression: 'password' },
    { text: ' ' },
    { expression: 'n' },
  ];
  expect(maskFilled(template, 'ann has a b c 7')).toBe('ann has <masked> 7');
  expect(maskFilled(template, 'ann has None 7')).toBe('ann has None 7');
});
