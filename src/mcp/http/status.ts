// GET /health. It needs no token, so it holds counts alone: no ids, commands, paths or pids.
import type { Registry } from '../../session/registry.js';

export function statusResponse(registry: Pick<Registry, 'all' | 'capacity'>, isStopping: boolean): Response {
  const closing = [...registry.all.keys()].flatMap(({ phase }) => (phase.state === 'closing' ? phase : []));
  const condition = closing.some(({ stuck }) => stuck) ? 'degraded' : 'ok';
  return Response.json(
    {
      status: isStopping ? 'stopping' : condition,
      capacity: registry.capacity,
      pending_teardowns: closing.length,
    },
    // A degraded server still serves, and a supervisor's restart would end every client's debug sessions.
    { status: isStopping ? 503 : 200, headers: { 'cache-control': 'no-store' } },
  );
}
