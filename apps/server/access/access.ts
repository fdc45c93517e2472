import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { AppError } from '#protocol/errors';
import { isSameSecret, generateSecret, type Secrets } from '../secrets.ts';
import type { SettingsService } from '../settings/service.ts';

/** Long enough to copy a link to another machine, and short enough that links in old scrollback have expired. */
const LINK_LIFETIME_MS = 60 * 60 * 1000;

/** Each `tandem` command creates a login code. Beyond this count, the oldest are evicted. */
const MAX_LOGIN_CODE_COUNT = 100;

const isLoopback = (name: string) =>
  name === 'localhost' || name === '[::1]' || name === '::1' || /^127(\.\d+){3}$/.test(name);

/** Authenticates HTTP requests and WebSocket upgrades, with the same checks for both. */
export class Access {
  readonly #secrets: Secrets;
  readonly #settings: SettingsService;
  readonly #address: string;
  /** Each single-use code, and when it expires. */
  readonly #expiryByCode = new Map<string, number>();

  constructor(secrets: Secrets, settings: SettingsService, address: string) {
    this.#secrets = secrets;
    this.#settings = settings;
    this.#address = address.toLowerCase();
  }

  /** Rejects an unknown Host header, which may be DNS rebinding, and a foreign Origin, including another port. */
  checkOrigin({ headers: { host = '', origin } }: IncomingMessage): void {
    const requestedUrl = URL.parse(`http://${host}`);
    const isOwnHost = requestedUrl !== null && this.#isOwnName(requestedUrl.hostname);
    if (isOwnHost && (origin === undefined || origin === requestedUrl.origin)) return;

    const { origins } = this.#settings.readOrLast();
    const isKnownHost = isOwnHost || origins.some((allowed) => new URL(allowed).host === host.toLowerCase());
    if (!isKnownHost || (origin !== undefined && !origins.includes(origin))) throw new AppError('FOREIGN_ORIGIN');
  }

  /** A browser can set no header on a WebSocket, so there the token comes as a subprotocol. */
  checkToken({ headers }: IncomingMessage): void {
    const tokenMatch =
      /^bearer +(\S+)$/i.exec(headers.authorization ?? '') ??
      /\bbearer\.([\w-]+)/.exec(headers['sec-websocket-protocol'] ?? '');
    if (!isSameSecret(tokenMatch?.[1] ?? '', this.#secrets.token)) throw new AppError('UNAUTHORIZED');
  }

  createLoginCode(): string {
    const code = generateSecret();
    this.#expiryByCode.set(code, Date.now() + LINK_LIFETIME_MS);
    for (const evictedCode of [...this.#expiryByCode.keys()].slice(0, -MAX_LOGIN_CODE_COUNT))
      this.#expiryByCode.delete(evictedCode);
    return code;
  }

  redeemLoginCode(code: string): string {
    const expiry = this.#expiryByCode.get(code) ?? 0;
    this.#expiryByCode.delete(code);
    if (expiry < Date.now()) throw new AppError('UNAUTHORIZED', 'This link has been used, or is too old.');
    return this.#secrets.token;
  }

  rotateToken(): string {
    this.#secrets.rotateToken();
    this.#expiryByCode.clear();
    return this.#secrets.token;
  }

  /** Ignores the port, which an SSH forward changes. An IP address is not subject to DNS rebinding. */
  #isOwnName(name: string): boolean {
    if (isLoopback(name)) return true;
    if (isLoopback(this.#address)) return false;
    return name === this.#address || name === hostname().toLowerCase() || isIP(name.replace(/^\[|\]$/g, '')) !== 0;
  }
}
