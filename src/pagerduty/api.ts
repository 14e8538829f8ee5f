import type { Incident } from '../triage/incident.js';

const TIMEOUT = 10_000;

export function dedupKey({ key }: Pick<Incident, 'key'>): string {
  return `showfresh-${key}`;
}

/** Its errors hold neither the address nor the reply, since either can hold a key. */
export async function call(url: string | URL, init: RequestInit): Promise<string> {
  const response = await fetch(url, { ...init, redirect: 'error', signal: AbortSignal.timeout(TIMEOUT) }).catch(() => {
    throw new Error('PagerDuty cannot be reached');
  });
  const body = await response.text();
  const hint = { 400: '; check routing_key', 401: '; check api_token' }[response.status] ?? '';
  if (!response.ok) throw new Error(`PagerDuty answered ${response.status}${hint}`);
  return body;
}
