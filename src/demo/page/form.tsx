import { type ReactNode, useState } from 'react';
import type { Block, Modal } from '../slack/block-kit.js';
import { Blocks } from './blocks.js';
import { send } from './server.js';

function Field({ block, error }: { block: Extract<Block, { type: 'input' }>; error: string | undefined }): ReactNode {
  const { element, block_id: name, label, optional } = block;
  return (
    <fieldset>
      <legend>
        {label.text}
        {optional && ' (optional)'}
      </legend>
      {element.type === 'plain_text_input' && (
        <input name={name} aria-label={label.text} maxLength={element.max_length} />
      )}
      {element.type === 'radio_buttons' &&
        element.options.map(({ text, value, description }) => (
          <label key={value}>
            <input type="radio" name={name} value={value} /> {text.text} <small>{description?.text}</small>
          </label>
        ))}
      {error && <p role="alert">{error}</p>}
    </fieldset>
  );
}

export function Form({ modal }: { modal: Modal }): ReactNode {
  const [errors, setErrors] = useState<Record<string, string> | null>(null);
  return (
    <div className="backdrop">
      <form
        role="dialog"
        aria-label={modal.title.text}
        onSubmit={async (event) => {
          event.preventDefault();
          const values = Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
          setErrors((await send({ do: 'submit', values })).errors);
        }}
      >
        <h2>{modal.title.text}</h2>
        {modal.blocks.map(
          (block) =>
            block.type === 'input' && (
              <Field key={block.block_id} block={block} error={errors?.[block.block_id ?? '']} />
            ),
        )}
        <Blocks blocks={modal.blocks.filter(({ type }) => type !== 'input')} ts={null} />
        <div className="controls">
          <button type="button" onClick={() => send({ do: 'cancel' })}>
            {modal.close.text}
          </button>
          <button type="submit" className="primary">
            {modal.submit.text}
          </button>
        </div>
      </form>
    </div>
  );
}
