import { createHmac } from 'node:crypto';

const TAG_LENGTH = 10;
export const PLACEHOLDER = /\[masked:[a-z]{1,20}:[\da-f]{10}\]/g;

/** Makes the placeholders of one message for one caller. A tag says nothing to whoever lacks the key. */
export class Masker {
  private readonly made = new Map<string, string>();

  /** `key` is the caller's own, so the same value always gets the same placeholder for that caller. */
  constructor(private readonly key: string) {}

  readonly mask = (secret: string): string => {
    let placeholder = this.made.get(secret);
    if (placeholder === undefined) {
      const tag = createHmac('sha256', this.key).update(secret).digest('hex').slice(0, TAG_LENGTH);
      this.made.set(secret, (placeholder = `[masked:secret:${tag}]`));
    }
    return placeholder;
  };

  get placeholders(): string[] {
    return [...this.made.values()];
  }
}

export const placeholdersIn = (text: string): string[] => text.match(PLACEHOLDER) ?? [];
