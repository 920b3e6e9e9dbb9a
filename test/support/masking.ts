export const PLACEHOLDER = /\[masked:secret:[\da-f]{10}\]/g;

export const untagged = (text) => text.replace(PLACEHOLDER, 'MASKED');

/** A result's own text, without the notice that follows it, and with `MASKED` for each placeholder. */
export const firstText = (reply) => untagged((reply.result ?? reply).content[0].text);
