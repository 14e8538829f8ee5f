import { unescape as percentDecoded } from 'node:querystring';

/** Anything shorter would blot out ordinary words. */
const SHORTEST = 4;

// For the life of the process, so that a secret stays one after a reload has replaced it.
const secrets = new Set<string>();

/** Notes a value that must never be shown, and passes it on. */
export function secret(value: string): string {
  if (value.length >= SHORTEST) secrets.add(value).add(JSON.stringify(value).slice(1, -1));
  return value;
}

export function urlWithSecrets(url: string): string {
  for (const [, password = ''] of [...url.matchAll(/:\/\/[^:/]*:(.*)@/g), ...url.matchAll(/[?&]password=([^&]*)/g)]) {
    secret(password);
    secret(percentDecoded(password));
  }
  return url;
}

/** The last line of defence, for text that came from a driver or a server. */
export function redacted(text: string): string {
  let safe = text;
  for (const each of secrets) safe = safe.replaceAll(each, '[hidden]');
  return safe;
}
