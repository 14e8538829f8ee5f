import type { OpenHours } from '../open-hours.js';
import { DAY, type Duration, HOUR, type Instant, offsetAt, WEEK, WEEKEND, weekdayOf } from '../time.js';

/** A clock that runs slowly when a feed is usually quiet. Over a week it keeps ordinary time. */
export interface PaceClock {
  between(from: Instant, until: Instant): Duration;
  after(from: Instant, duration: Duration): Instant;
}

/** For a feed with `hours` or `days`, whose quiet times are given. */
export function openHoursClock(hours: OpenHours): PaceClock {
  return {
    between: (from, until) => hours.between(from, until) / hours.share,
    after: (from, duration) => hours.add(from, duration * hours.share),
  };
}

/** Activity credited before any is seen. Weekends are presumed quiet, so that the first one does not page. */
const PRIOR = { hour: 1, weekday: 20, weekend: 4 };

/** When a feed's rows come: by hour of the day and by day of the week. */
export class WeeklyPattern {
  private readonly hours = new Float64Array(24).fill(PRIOR.hour);
  private readonly days = Float64Array.from({ length: 7 }, (_, day) =>
    WEEKEND.includes(day) ? PRIOR.weekend : PRIOR.weekday,
  );
  /** The share of a day's clock time that has run before each hour. */
  private readonly shareBefore = new Float64Array(25);
  private readonly dayLengths = new Float64Array(7);
  private currentHour = Number.NaN;
  private rowsThisHour = 0;

  constructor() {
    this.reshape();
  }

  private reshape(): void {
    const [day, week] = [this.hours.reduce((a, b) => a + b), this.days.reduce((a, b) => a + b)];
    let before = 0;
    this.hours.forEach((activity, hour) => {
      before += activity;
      this.shareBefore[hour + 1] = before / day;
    });
    this.days.forEach((activity, weekday) => {
      this.dayLengths[weekday] = (WEEK * activity) / week;
    });
  }

  /** An hour's nth row counts 1/n, so that one rush does not define the pattern. */
  learn(at: Instant, zone: string): void {
    const hour = Math.floor((at + offsetAt(at, zone)) / HOUR);
    if (hour !== this.currentHour) {
      this.reshape();
      this.currentHour = hour;
      this.rowsThisHour = 0;
    }
    const day = Math.floor(hour / 24);
    const weight = 1 / ++this.rowsThisHour;
    this.hours[hour - day * 24] = (this.hours[hour - day * 24] ?? 0) + weight;
    this.days[weekdayOf(day)] = (this.days[weekdayOf(day)] ?? 0) + weight;
  }

  private lengthOf(day: number): Duration {
    return this.dayLengths[weekdayOf(day)] ?? DAY;
  }

  private share(hour: number): number {
    return this.shareBefore[hour] ?? 1;
  }

  private sinceMidnight(wall: number, day: number): Duration {
    const time = (wall - day * DAY) / HOUR;
    const hour = Math.floor(time);
    return (this.share(hour) + (time - hour) * (this.share(hour + 1) - this.share(hour))) * this.lengthOf(day);
  }

  /** One offset serves a whole gap: an hour's error twice a year, and never a negative gap. */
  clockIn(zone: string): PaceClock {
    return {
      between: (from, until) => {
        const offset = offsetAt(from, zone);
        let day = Math.floor((from + offset) / DAY);
        let total = -this.sinceMidnight(from + offset, day);
        for (; (day + 1) * DAY <= until + offset; day++) total += this.lengthOf(day);
        return total + this.sinceMidnight(until + offset, day);
      },
      after: (from, duration) => {
        const offset = offsetAt(from, zone);
        let day = Math.floor((from + offset) / DAY);
        let left = duration + this.sinceMidnight(from + offset, day);
        for (; left >= this.lengthOf(day); day++) left -= this.lengthOf(day);
        const share = left / this.lengthOf(day);
        let hour = 0;
        while (hour < 23 && this.share(hour + 1) <= share) hour++;
        const part = (share - this.share(hour)) / (this.share(hour + 1) - this.share(hour));
        return day * DAY + (hour + part) * HOUR - offset;
      },
    };
  }
}
