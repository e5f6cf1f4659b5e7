// What a client is told before its first call. The build works it out, so that a start need not load the tools.
import { SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/server';
import { INSTRUCTIONS, listTools } from './catalogue.js';

/** Those that open with `initialize`. */
export const revisions = SUPPORTED_PROTOCOL_VERSIONS;
export const instructions = INSTRUCTIONS;
export const plainTools = listTools(false);
export const structuredTools = listTools(true);
