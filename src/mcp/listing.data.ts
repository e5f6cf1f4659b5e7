// What a client is told before its first call. The build works it out, so that a start need not load the tools.
import { INSTRUCTIONS, listTools } from './catalogue.js';

export const instructions = INSTRUCTIONS;
export const plainTools = listTools(false);
export const structuredTools = listTools(true);
