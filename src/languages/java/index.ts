import { commandName } from '../shared/executables.js';
import type { Language } from '../language.js';
import { jdkInstallCommand, toolOf } from './tools.js';

/** The port that IDEs and guides use for JDWP. */
const USUAL_PORT = 5005;

const SELF_TEST = `public class Probe {
  public static void main(String[] args) {
    int answer = 6 * 7;
    System.out.println(answer);
  }
}
`;

export const java: Language = {
  name: 'java',
  aliases: ['jvm'],
  extensions: ['.java'],
  needsUnix: true,
  recognises: ({ argv }) => toolOf(argv[0]) !== undefined,
  recognisesTarget: ({ executable, port }) =>
    executable === undefined ? port === USUAL_PORT : commandName(executable) === 'java',
  launch: async (plan, host) => (await import('./launch.js')).launch(plan, host),
  canRecord: async (plan, host) => (await import('./record.js')).canRecord(plan, host),
  record: async (plan, host, request) => (await import('./record.js')).record(plan, host, request),
  attach: async (plan, host) => (await import('./attach.js')).attach(plan, host),
  selfTests: () => [
    {
      title: 'java',
      files: { 'Probe.java': SELF_TEST },
      command: 'java Probe.java',
      file: 'Probe.java',
      line: 4,
      versions: ['java --version'],
      install: jdkInstallCommand(),
    },
  ],
};
