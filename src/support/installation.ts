/** For a file of our own that is no longer there: the package was removed or replaced, or npx's cache cleared. */
export function describeMissingInstallation(file: string): string {
  return `Breakwater's installation has been removed or changed since this server started: ${file} is missing. Install it again if needed, and restart the MCP server.`;
}
