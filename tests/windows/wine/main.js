// Where the tests start under Wine.
import { register } from 'node:module';

register('./typescript-hooks.js', import.meta.url);
await import('./run.js');
