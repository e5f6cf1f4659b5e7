// The adapter evaluates this bundle inside each thread of the program.
export { Agent } from './agent.js';
