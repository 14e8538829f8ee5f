import * as z from 'zod';

// Slack's documented limits, for the blocks that Showfresh uses. Anything else is refused.

const text = (most: number) => z.string().min(1).max(most);
const plain = (most: number) => z.strictObject({ type: z.literal('plain_text'), text: text(most) });
// Slack does not demand verbatim; the stand-in does, because without it a bare @here pings the channel.
const anyText = (most: number) =>
  z.union([plain(most), z.strictObject({ type: z.literal('mrkdwn'), text: text(most), verbatim: z.literal(true) })]);
const distinct = (values: readonly unknown[]): boolean => new Set(values).size === values.length;

const option = z.strictObject({ text: plain(75), value: text(75), description: plain(75).optional() });
const element = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('button'),
    text: plain(75),
    action_id: text(255),
    value: text(2000).optional(),
    style: z.enum(['primary', 'danger']).optional(),
  }),
  z.strictObject({
    type: z.literal('static_select'),
    action_id: text(255),
    placeholder: plain(150).optional(),
    options: z.array(option).min(1).max(100),
  }),
  z.strictObject({ type: z.literal('radio_buttons'), action_id: text(255), options: z.array(option).min(1).max(10) }),
  z.strictObject({
    type: z.literal('plain_text_input'),
    action_id: text(255),
    max_length: z.int().max(3000).optional(),
  }),
]);

const chart = z
  .strictObject({
    type: z.enum(['bar', 'line', 'area']),
    series: z
      .array(z.strictObject({ name: text(20), data: z.array(z.strictObject({ label: text(20), value: z.number() })) }))
      .min(1)
      .max(12),
    axis_config: z.strictObject({ categories: z.array(text(20)).min(1).max(20), y_label: text(50).optional() }),
  })
  .refine(
    ({ series, axis_config }) =>
      series.every(({ data }) => data.map(({ label }) => label).join() === axis_config.categories.join()),
    'each series needs one value for each category',
  );

const id = { block_id: text(255).optional() };
const block = z.discriminatedUnion('type', [
  z.strictObject({ ...id, type: z.literal('divider') }),
  z.strictObject({ ...id, type: z.literal('header'), text: plain(150) }),
  z.strictObject({ ...id, type: z.literal('context'), elements: z.array(anyText(3000)).min(1).max(10) }),
  z
    .strictObject({
      ...id,
      type: z.literal('section'),
      text: anyText(3000).optional(),
      fields: z.array(anyText(2000)).min(1).max(10).optional(),
    })
    .refine((section) => section.text || section.fields, 'a section needs text or fields'),
  z
    .strictObject({ ...id, type: z.literal('actions'), elements: z.array(element).min(1).max(25) })
    .refine(({ elements }) => distinct(elements.map(({ action_id }) => action_id)), 'action_id must be unique'),
  z.strictObject({ ...id, type: z.literal('input'), label: plain(2000), optional: z.boolean().optional(), element }),
  z.strictObject({ ...id, type: z.literal('data_visualization'), title: text(50), chart }),
]);

export type Block = z.infer<typeof block>;
export type Element = z.infer<typeof element>;

const blocks = (most: number, mostCharts: number) =>
  z
    .array(block)
    .max(most)
    .refine((list) => distinct(list.flatMap(({ block_id }) => block_id ?? [])), 'block_id must be unique')
    .refine((list) => list.filter(({ type }) => type === 'data_visualization').length <= mostCharts, 'too many charts');

/** Slack's limit on a whole message is unpublished; this is below the lowest that has been reported. */
const MOST_MESSAGE_CHARACTERS = 11_000;

export const messageSchema = z.object({
  text: text(4000),
  blocks: blocks(50, 2)
    .refine((list) => JSON.stringify(list).length <= MOST_MESSAGE_CHARACTERS, 'the message is too long')
    .default([]),
});

export const viewSchema = z
  .discriminatedUnion('type', [
    z.strictObject({ type: z.literal('home'), blocks: blocks(100, 0) }),
    z.strictObject({
      type: z.literal('modal'),
      callback_id: text(255),
      private_metadata: z.string().max(3000),
      title: plain(24),
      submit: plain(24),
      close: plain(24),
      blocks: blocks(100, 0),
    }),
  ])
  .refine((view) => JSON.stringify(view).length <= 250_000, 'the view is too large');

type View = z.infer<typeof viewSchema>;
export type Modal = Extract<View, { type: 'modal' }>;
