import type { Logger } from 'pino';
import type { Monitor } from '../monitor/monitor.js';
import {
  completeDelivery,
  type Delivery,
  deferDelivery,
  nextDelivery,
  type Receipt,
  TryLater,
} from '../monitor/outbox/delivery.js';

/** One destination's part of the outbox. */
export interface Route {
  methods: readonly Delivery['method'][];
  send(delivery: Delivery): Promise<Receipt>;
}

/** Sends everything that is due. What fails stays in the outbox, and holds up only its own thread. */
export async function drain(monitor: Monitor, { methods, send }: Route, log: Logger): Promise<void> {
  for (;;) {
    const delivery = await nextDelivery(monitor, methods);
    if (!delivery) return;
    const about = { notice: delivery.notice.kind, attempt: delivery.attempts };
    const outcome = await send(delivery).catch((error: Error) =>
      error instanceof TryLater ? error : new TryLater(error.message, 0, 'backoff'),
    );
    if (outcome instanceof TryLater) {
      log.error(about, `Not sent yet: ${outcome.message}`);
      await deferDelivery(monitor, delivery, outcome);
    } else {
      if (outcome.skipped) log.info(about, `Not sent, since ${outcome.skipped}`);
      await completeDelivery(monitor, delivery, outcome);
    }
  }
}
