import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setUpCodex } from '../support/codex.ts';
import { writeFiles } from '../support/temp-directory.ts';

const ACCOUNT_ID = 'stub';

/** A stub of the account API. Codex exits at startup unless it lists the account. */
const accountServer = createServer((request, response) => {
  if (!request.url?.endsWith('/accounts/check')) return void response.writeHead(404).end();
  const account = {
    id: ACCOUNT_ID,
    workspace_backend_origin: `https://${accountHost}`,
    account_routing_override: 'NO_CONSTRAINT',
  };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ accounts: [account] }));
});
await once(accountServer.listen(0, '127.0.0.1').unref(), 'listening');
const accountHost = `127.0.0.1:${(accountServer.address() as AddressInfo).port}`;

/** Sets up Codex with a made-up ChatGPT account, which its limit menu requires. All requests go to loopback stubs. */
export function setUpSignedInCodex(options: Omit<Parameters<typeof setUpCodex>[0], 'version'>) {
  const account = { chatgpt_plan_type: 'plus', chatgpt_account_id: ACCOUNT_ID };
  const claims = JSON.stringify({ exp: Date.UTC(2100, 0) / 1000, 'https://api.openai.com/auth': account });
  const token = `e30.${Buffer.from(claims).toString('base64url')}.stub`;
  const tokens = { id_token: token, access_token: token, refresh_token: 'stub', account_id: ACCOUNT_ID };
  writeFiles(options.home, { '.codex/auth.json': JSON.stringify({ tokens, last_refresh: new Date() }) });

  const settings = {
    ...options.settings,
    model: undefined,
    model_provider: 'openai',
    openai_base_url: `${options.model}/v1`,
    chatgpt_base_url: `http://${accountHost}`,
    features: { plugins: false, apps: false, enable_request_compression: false },
  };
  const { agent } = setUpCodex({ ...options, version: '0.183.0', settings });
  return { agent: { ...agent, env: { ...agent.env, HTTPS_PROXY: options.model } } };
}
