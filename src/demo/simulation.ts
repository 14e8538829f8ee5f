import { PGlite } from '@electric-sql/pglite';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { type Bot, startBot } from '../bot/bot.js';
import { loadConfig } from '../config/load.js';
import { packageFile } from '../config/package-file.js';
import { daysToOpen, opensAt, watchedEdition } from '../freshness/calendar.js';
import { DAY, type Duration, HOUR, type Instant, MINUTE, WEEK } from '../freshness/time.js';
import { type Monitor, watching } from '../monitor/monitor.js';
import { nextRun } from '../monitor/reports/schedule.js';
import { makeFeedsDue } from '../store/due.js';
import { migrate } from '../store/migrate.js';
import { oneSessionStore } from '../store/one-session.js';
import { sessionOf } from '../store/pglite.js';
import { Company, FEEDS } from './company.js';
import { type LocalPostgres, startLocalPostgres } from './postgres.js';
import { CHANNEL, type DemoCommand, type DemoReply, type DemoState, VISITOR } from './protocol.js';
import { Person } from './slack/person.js';
import { StandIn } from './slack/stand-in.js';
import { TOKENS } from './slack/workspace.js';
import { VendorDrop } from './vendor-drop.js';

const CONFIG = packageFile('examples/demo/showfresh.yml');
/** A Friday morning, six weeks before Spring Expo. */
const BEGINS: Instant = Date.parse('2027-02-26T10:00Z');
/** Watched before the visitor comes, so that "yesterday" has an answer. */
const WARM_UP: Duration = 35 * HOUR;
const LONGEST_STEP: Duration = HOUR;
/** While the end is days away. With anything longer the bot would say that it had been blind. */
const FAR_STEP: Duration = 3 * HOUR;

/** The real bot, between a generated company and the Slack stand-in, on a clock that only the visitor moves. */
export class Simulation {
  private readonly inTurn = pLimit(1);
  private readonly visitor: Person;

  private constructor(
    private readonly time: { now: Instant },
    private readonly postgres: LocalPostgres,
    private readonly company: Company,
    private readonly vendor: VendorDrop,
    private readonly monitor: Monitor,
    private readonly bot: Bot,
    readonly slack: StandIn,
  ) {
    this.visitor = new Person(slack, VISITOR);
  }

  static async start(log: Logger): Promise<Simulation> {
    const time = { now: BEGINS - WARM_UP };
    const clock = (): Instant => time.now;
    const blank = await PGlite.create();
    const copy = await PGlite.create({ loadDataDir: await blank.dumpDataDir('none') });
    const store = oneSessionStore(() => sessionOf(copy));
    const postgres = await startLocalPostgres(blank);
    const vendor = new VendorDrop();
    const config = loadConfig(CONFIG, {
      WAREHOUSE_URL: postgres.url,
      DROP_FOLDER: vendor.folder.replaceAll('\\', '/'),
    });
    const watched = await watching(config);
    const company = new Company(postgres.url, watched.calendar);
    await company.open();
    const slack = await new StandIn([CHANNEL], clock).start();
    await migrate(store);
    const monitor = { ...watched, store, clock, postEvery: 0 };
    const access = { botToken: TOKENS.bot, apiUrl: slack.apiUrl, transport: { appToken: TOKENS.app } };
    const simulation = new Simulation(
      time,
      postgres,
      company,
      vendor,
      monitor,
      await startBot(monitor, access, log),
      slack,
    );
    await simulation.setScene();
    return simulation;
  }

  /** Spring Expo's registrations died last night, and their deadline is about to pass. */
  private async setScene(): Promise<void> {
    await this.sweep();
    await this.runUntil(BEGINS - 12 * HOUR);
    this.company.setRunning('registrations', 'spring-expo', false);
    await this.runUntil(BEGINS - 3 * HOUR);
    this.slack.workspace.messages = [];
  }

  /** Moves on to the first page, for the visitor to see it arrive. */
  begin(): Promise<void> {
    return this.move(() => this.runUntil(BEGINS));
  }

  private async sweep(): Promise<void> {
    await this.company.loadUntil(this.time.now);
    this.vendor.dropUntil(this.time.now);
    await makeFeedsDue(
      this.monitor.store,
      this.monitor.config.feeds.map(({ name }) => name),
    );
    await this.bot.step();
    this.slack.emit('change');
  }

  /** In steps, so that the bot lives through the time instead of finding it gone. */
  private async runUntil(end: Instant): Promise<void> {
    const step = Math.min(LONGEST_STEP, Math.max(5 * MINUTE, Math.ceil((end - this.time.now) / 12 / MINUTE) * MINUTE));
    while (this.time.now < end) {
      this.time.now = Math.min(end, this.time.now + (end - this.time.now > DAY ? FAR_STEP : step));
      await this.sweep();
    }
  }

  private async move(work: () => Promise<void>): Promise<void> {
    await this.inTurn(work);
    setImmediate(() => this.slack.emit('change'));
  }

  /** Its doors stay shut on the day that the calendar has, while its registrations carry on. */
  private async postponeNextShow(): Promise<void> {
    const coming = [...this.monitor.calendar.values()].flat().filter((edition) => opensAt(edition) > this.time.now);
    const [next] = coming.sort((a, b) => a.opens - b.opens);
    if (!next) return;
    this.company.setRunning('scans', next.show, false);
    await this.runUntil(opensAt(next) + 12 * HOUR);
  }

  state(): DemoState {
    const { now } = this.time;
    const { messages, homes, modals } = this.slack.workspace;
    const shows = [...this.monitor.calendar].map(([show, editions]) => {
      const edition = watchedEdition(editions, now);
      const running = Object.fromEntries(FEEDS.map((feed) => [feed, this.company.isRunning(feed, show)]));
      return { show, name: editions[0]?.name ?? show, daysToOpen: edition && daysToOpen(edition, now), running };
    });
    return {
      now,
      zone: this.monitor.config.timezone,
      busy: this.inTurn.activeCount > 0,
      feeds: FEEDS,
      shows,
      messages,
      home: homes.get(VISITOR) ?? [],
      modal: modals.get(VISITOR) ?? null,
    };
  }

  async perform(command: DemoCommand): Promise<DemoReply> {
    const { workspace } = this.slack;
    const { schedule, timezone } = this.monitor.config;
    switch (command.do) {
      case 'type':
        await this.visitor.type(CHANNEL, command.line);
        break;
      case 'press':
        await this.visitor.press(
          workspace.messages.find(({ ts }) => ts === command.ts) ?? null,
          command.actionId,
          command.value,
        );
        break;
      case 'submit':
        return { errors: await this.visitor.submit(command.values) };
      case 'cancel':
        workspace.modals.delete(VISITOR);
        break;
      case 'home':
        await this.visitor.openHome();
        break;
      case 'feed':
        for (const feed of FEEDS.filter((name) => name === command.feed)) {
          for (const show of command.shows) this.company.setRunning(feed, show, command.running);
        }
        await this.move(() => this.runUntil(this.time.now + 5 * MINUTE));
        break;
      case 'resend':
        this.vendor.resending = true;
        await this.move(() => this.runUntil(nextRun('0 11 * * *', timezone, this.time.now + 12 * HOUR)));
        this.vendor.resending = false;
        break;
      case 'postpone':
        await this.move(() => this.postponeNextShow());
        break;
      case 'advance':
        await this.move(() => this.runUntil(this.time.now + Math.min(command.minutes * MINUTE, WEEK)));
        break;
      case 'skip':
        await this.move(() => this.runUntil(nextRun(schedule[command.to], timezone, this.time.now)));
    }
    return { errors: null };
  }

  async stop(): Promise<void> {
    await this.inTurn(() => this.bot.stop());
    await Promise.all([this.monitor.sources.close(), this.monitor.store.close(), this.company.close()]);
    await Promise.all([this.slack.stop(), this.postgres.stop()]);
    this.vendor.remove();
  }
}
