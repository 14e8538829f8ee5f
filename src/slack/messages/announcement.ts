import type { Announcement } from '../../monitor/outbox/notices.js';
import type { Message } from './blocks.js';
import { calendarMessages } from './calendar.js';
import { digestMessages } from './digest.js';
import { flagsClearedMessage, flagsMessage } from './flags.js';
import { blindMessage } from './health.js';
import { reportMessages } from './report.js';
import { snoozesEndedMessage } from './snoozes.js';

export function announcementMessages(notice: Announcement, command: string): Message[] {
  switch (notice.kind) {
    case 'flags':
      return flagsMessage(notice.flags);
    case 'flags_cleared':
      return [flagsClearedMessage(notice.flags, notice.by, notice.reason)];
    case 'snoozes_ended':
      return snoozesEndedMessage(notice.ended);
    case 'calendar':
      return calendarMessages('The calendar has changed', notice.findings);
    case 'blind':
      return [blindMessage(notice.span, notice.zone)];
    case 'digest':
      return digestMessages(notice.digest);
    case 'report':
      return reportMessages(notice.report, command);
  }
}
