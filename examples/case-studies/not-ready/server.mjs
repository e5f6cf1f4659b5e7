import { createServer } from 'node:http';

const started = { database: false, priceCache: false };

async function start(name) {
  started[name] = true;
}

const server = createServer((request, response) => {
  const ready = Object.values(started).every(Boolean);
  response.writeHead(ready ? 200 : 503).end(ready ? 'ok' : 'starting');
});

await Promise.all(['database', 'price_cache'].map(start));
server.listen(0, '127.0.0.1', () => {
  console.log(`listening on http://127.0.0.1:${server.address().port}`);
});
