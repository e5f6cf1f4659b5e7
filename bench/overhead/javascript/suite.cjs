// The tests of four groups of mathjs's functions, under mocha. Many of them expect a throw.
const fs = require('node:fs');

process.chdir(__dirname);
const files = ['bitwise', 'logical', 'set', 'statistics']
  .flatMap((group) =>
    fs.readdirSync(`test/function/${group}`).map((name) => `test/function/${group}/${name}`),
  )
  // The published package lacks the folder `tools`, which some tests load.
  .filter((file) => file.endsWith('.test.js') && !fs.readFileSync(file, 'utf8').includes('/tools/'));

const began = performance.now();
process.on('exit', (code) => code === 0 && console.log('TOOK', performance.now() - began, 'ms'));
require('mocha/lib/cli').main(['--reporter=dot', '--timeout=0', ...files]);
