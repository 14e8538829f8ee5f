import { pino } from 'pino';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { type Bot, startBot } from '../../src/bot/bot.js';
import { loadConfig } from '../../src/config/load.js';
import { Person } from '../../src/demo/slack/person.js';
import { StandIn } from '../../src/demo/slack/stand-in.js';
import { type Posted, TOKENS } from '../../src/demo/slack/workspace.js';
import { iso } from '../../src/freshness/time.js';
import { readDuration } from '../../src/input/values.js';
import { type Monitor, watching } from '../../src/monitor/monitor.js';
import { migrate } from '../../src/store/migrate.js';
import { oneSessionStore } from '../../src/store/one-session.js';
import { sessionOf } from '../../src/store/pglite.js';
import { serverStore } from '../../src/store/server.js';
import type { Store } from '../../src/store/store.js';
import { blankPglite } from './blank-pglite.js';
import { type Database, onRealPostgres, useDatabase } from './database.js';
import { at, configFile, ROWS, type Setup } from './files.js';

const BLIND = /after being blind/;

/** All that a person reads in a message or a view, with dates as their fallback text. */
export function read({ blocks }: { blocks: unknown[] }) {
  const texts: string[] = [];
  JSON.stringify(blocks, (key, value) => (key === 'text' && typeof value === 'string' ? texts.push(value) : value));
  return texts.join('\n').replace(/<!date[^|]*\|([^>]*)>/g, '$1');
}

export function controls({ blocks }: Pick<Posted, 'blocks'>) {
  return blocks
    .flatMap((block) => (block.type === 'actions' ? block.elements : []))
    .flatMap((element) => {
      const choices = 'options' in element ? element.options : element.type === 'button' ? [element] : [];
      return choices.map(({ text, value }) => ({ label: text.text, actionId: element.action_id, value: value ?? '' }));
    });
}

/** The real bot, the Slack stand-in and a database, on a clock that the test moves. */
export class World {
  readonly slack = new StandIn(['C0ALERTS', 'C0DIGEST', 'C0OTHER'], () => this.now);
  readonly logged: string[] = [];
  monitor!: Monitor;
  bots: Bot[] = [];
  /** Runs before each step. */
  onStep = async () => {};
  private seen = 0;
  private firstText = new Map<Posted, string>();

  constructor(
    public now: number,
    readonly database: Database,
    readonly store: Store,
    private setup: Setup,
    private readonly http: boolean,
  ) {
    this.slack.on('change', () => {
      for (const message of this.messages) if (!this.firstText.has(message)) this.firstText.set(message, message.text);
    });
  }

  get messages() {
    return this.slack.workspace.messages;
  }

  /** Top-level messages in the alert channel. */
  get pages() {
    return this.messages.filter(
      ({ channel, threadTs, visibleTo, text }) =>
        channel === 'C0ALERTS' && !BLIND.test(text) && !threadTs && !visibleTo,
    );
  }

  /** Says that the bot was blind. Tests that jump the clock cause these, so `pages` and `news` leave them out. */
  get blindSpells() {
    return this.messages.filter(({ text }) => BLIND.test(text));
  }

  async fetch(path: string) {
    const response = await fetch(`http://127.0.0.1:${this.bots[0].port}${path}`);
    return { status: response.status, body: await response.text() };
  }

  get digests() {
    return this.messages.filter(({ text }) => text.includes('Daily digest'));
  }

  /** A message with its thread. */
  whole(message: Posted) {
    return this.messages.filter(({ ts, threadTs }) => ts === message.ts || threadTs === message.ts);
  }

  forget() {
    for (const message of this.messages) message.blocks = [];
    this.firstText.clear();
  }

  async addBot() {
    const transport = this.http ? { signingSecret: TOKENS.signingSecret } : { appToken: TOKENS.app };
    const listen = { port: 0, host: '127.0.0.1' };
    const log = pino({ level: 'warn' }, { write: (line) => this.logged.push(line) });
    const bot = await startBot(
      this.monitor,
      { botToken: TOKENS.bot, apiUrl: this.slack.apiUrl, transport, listen },
      log,
    );
    if (this.http) this.slack.requestUrl = `http://127.0.0.1:${bot.port}/slack/events`;
    this.bots.push(bot);
  }

  async stop() {
    await Promise.all(this.bots.splice(0).map((bot) => bot.stop()));
    await this.monitor?.sources.close();
    this.monitor = undefined as never;
  }

  /** Starts the bot anew on the same store, perhaps with another config. */
  async restart(setup: Setup = this.setup) {
    await this.stop();
    this.setup = setup;
    const file = configFile(this.database.url, { ...setup, config: { check_every: '10m', ...setup.config } });
    const watched = await watching(loadConfig(file, {}));
    this.monitor = { ...watched, store: this.store, postEvery: 0, clock: () => this.now };
    await this.addBot();
  }

  async step() {
    await this.onStep();
    await Promise.all(this.bots.map((bot) => bot.step()));
  }

  /** Lives through to an instant or for a duration, sweep by sweep. */
  async run(to: string) {
    const end = to.includes(':') ? at(to) : this.now + readDuration(to);
    while (this.now < end) {
      this.now = Math.min(end, this.now + this.monitor.config.checkEvery);
      await this.step();
    }
  }

  /** A row that happened and was loaded now, unless told otherwise. */
  row(show = 'expo', happened = this.now, loaded = this.now) {
    return this.database.run('insert into raw.rows values ($1, null, $2, $3)', [show, iso(happened), iso(loaded)]);
  }

  /** What has been posted in the alert channel since the last call, as first worded. Nothing else gets past a test. */
  news() {
    const posted = this.messages
      .slice(this.seen)
      .filter(({ channel, visibleTo, text }) => channel === 'C0ALERTS' && !BLIND.test(text) && !visibleTo);
    this.seen = this.messages.length;
    return posted.map((message) => {
      const text = this.firstText.get(message)?.replace(/:\w+: |\*/g, '');
      return `${iso(message.at).slice(5, 16).replace('T', ' ')} ${message.threadTs ? '> ' : ''}${text}`;
    });
  }

  /** Does something as a person, and gives what they were told privately. */
  async as(user: string, act: (person: Person) => Promise<unknown>, team?: string) {
    const before = this.messages.length;
    await act(new Person(this.slack, user, team));
    await Promise.all(this.bots.map((bot) => bot.settled()));
    return this.messages.slice(before).find(({ visibleTo }) => visibleTo === user) as Posted;
  }

  ask(text: string) {
    return this.as('U0ONE', (person) => person.type('C0OTHER', `/fresh ${text}`));
  }

  /** @param message Null for the Home tab. */
  press(message: Posted | null, label: string, user = 'U0ONE', team?: string) {
    const blocks = message?.blocks ?? this.slack.workspace.homes.get(user) ?? [];
    const control = controls({ blocks }).find((each) => each.label === label);
    if (!control) throw new Error(`No control reads "${label}"`);
    return this.as(user, (person) => person.press(message, control.actionId, control.value), team);
  }

  /** Presses a button and fills in its form. Gives the form's errors. */
  async fill(message: Posted, label: string, values: Record<string, string>, user = 'U0ONE') {
    await this.press(message, label, user);
    let errors: Record<string, string> | null = null;
    await this.as(user, async (person) => {
      errors = await person.submit(values);
    });
    return errors;
  }
}

/** Gives a function that starts a world at an instant, with an empty table `raw.rows` and no sweep yet. */
export function useWorld() {
  const database = useDatabase();
  let store: Store;
  beforeAll(async () => {
    const embedded = onRealPostgres ? null : await blankPglite();
    store = embedded ? oneSessionStore(() => sessionOf(embedded)) : serverStore(database.url);
    // Simulated hours pass in milliseconds, and a vacuum for each would be most of the run.
    const { tidy } = store;
    let hours = 0;
    store.tidy = async () => (++hours % 200 === 0 ? tidy() : undefined);
  });
  afterAll(() => store.close());
  return async (when: string, setup: Setup = {}, http = false) => {
    await database.run(`drop table if exists raw.rows; ${ROWS}`);
    await store.script('drop schema if exists showfresh cascade');
    await migrate(store);
    const world = new World(at(when), database, store, setup, http);
    await world.slack.start();
    onTestFinished(async () => {
      await world.stop();
      await world.slack.stop();
      expect(world.slack.workspace.violations).toEqual([]);
      expect(world.logged.filter((line) => line.includes('"err"'))).toEqual([]);
    });
    await world.restart();
    return world;
  };
}
