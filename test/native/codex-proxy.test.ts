import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startTandemWithCodex } from '../support/codex-pair.ts';
import { codexVersions } from '../support/codex.ts';
import { writeFiles } from '../support/temp-directory.ts';

/** An HTTP proxy that records each request's URL, and forwards only those for `allowedOrigin`. */
async function startProxy(allowedOrigin: string) {
  const urls: string[] = [];
  const server = createServer((incoming, outgoing) => {
    const { url = '', method, headers } = incoming;
    urls.push(url);
    if (!url.startsWith(`${allowedOrigin}/`)) return void outgoing.writeHead(502).end();
    const upstream = request(url, { method, headers }, (response) =>
      response.pipe(outgoing.writeHead(response.statusCode!, response.headers)),
    );
    incoming.pipe(upstream.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, urls };
}

describe.each(codexVersions)('the real Codex %s', (version) => {
  test.each(['the environment', '.env'])(
    'with HTTP_PROXY in %s, proxies its model requests, proxies no log, and binds',
    async (source) => {
      const { tandem, codex, model, runPrompt } = await startTandemWithCodex(version);
      const proxy = await startProxy(model.url);
      if (source === '.env') writeFiles(codex.codexHome, { '.env': `HTTP_PROXY=${proxy.url}\n` });
      else
        tandem.configure({ agents: { codex: { ...codex.agent, env: { ...codex.agent.env, HTTP_PROXY: proxy.url } } } });

      const { id } = await tandem.createReadyTask();
      await runPrompt(id, 'Plan the work');
      // Codex flushes its logs when it exits.
      await tandem.api('slotKeys', { id, slot: 'planner', text: '\x04' });
      await tandem.waitUntil(id, 'FAILED');

      expect(proxy.urls).toContain(`${model.url}/v1/responses`);
      expect(proxy.urls.filter((url) => url.endsWith('/v1/logs'))).toEqual([]);
    },
  );
});
