/** A Tandem on another machine, reached through a forwarded port or a TLS-terminating proxy. */
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { generate } from 'selfsigned';
import { expect, getScreen, getStateBadge, test, typeLine } from '../support/browser.ts';

test.use({ ignoreHTTPSErrors: true });

/** Forwards each connection's bytes to the server unchanged, like `ssh -L` or a TLS-terminating proxy. */
async function relayConnections(listener, event, tandem) {
  const port = Number(new URL(tandem.readAddress().url).port);
  listener.unref().on(event, (client) => {
    const server = connect(port, '127.0.0.1');
    for (const end of [client, server]) end.on('error', () => [client, server].forEach((each) => each.destroy()));
    client.pipe(server).pipe(client);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return listener.address().port;
}

async function createLinkAt(origin, tandem, task) {
  const { url, link } = await tandem.api('linkCreate', { task });
  return link.replace(url, origin);
}

async function expectWorkingTerminal(page) {
  await expect(getStateBadge(page)).toHaveText('Ready');
  await typeLine(page, 'planner', 'hello from afar');
  await expect(getScreen(page, 'planner')).toContainText('Understood.');
}

test('works through a port forward whose local port differs, until the token is rotated', async ({ page, tandem }) => {
  const { id } = await tandem.createReadyTask();
  const origin = `http://localhost:${await relayConnections(createServer(), 'connection', tandem)}`;
  await page.goto(await createLinkAt(origin, tandem, id));
  await expectWorkingTerminal(page);

  const { url, link } = await tandem.runCliJson('token', 'rotate');
  await expect(page.locator('.xterm')).toHaveCount(0);
  await page.goto(link.replace(url, origin));
  await page.getByRole('main').getByRole('link', { name: 'Task 1' }).click();
  await expect(getScreen(page, 'planner')).toContainText('hello from afar');
});

test('works behind a TLS proxy once its origin is configured, and not before', async ({ page, tandem }) => {
  const { id } = await tandem.createReadyTask();
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'localhost' }]);
  const origin = `https://localhost:${await relayConnections(createTlsServer({ key, cert }), 'secureConnection', tandem)}`;

  const rejected = await page.request.post(`${origin}/api/login`, { headers: { origin }, data: { code: '' } });
  expect((await rejected.json()).error.code).toBe('FOREIGN_ORIGIN');

  tandem.configure({ origins: [origin] });
  await page.goto(await createLinkAt(origin, tandem, id));
  await expectWorkingTerminal(page);
});
