import { StringCursor } from '../strings.js';
import { BASE64, decodeEmbedded, HEX } from './embedded.js';
import { decodeEscapes } from './escapes.js';
import { decodePercent } from './percent.js';
import { foldUnicode } from './unicode.js';

const MAX_DEPTH = 3;
const MAX_ROUNDS = 2;

export interface Stage {
  readonly text: string;
  readonly through: readonly string[];
}

/** A joined text, or the runs of base64 or hex within one, with its escapes undone. */
export interface Layer {
  /** From the text as it came to the fully decoded one. */
  readonly stages: readonly Stage[];
  readonly decoded: string;
  /** The last stage that still has its invisible characters. */
  readonly unfolded: string;
  readonly isEmbedded: boolean;
  /** Which of the outermost strings the nth string of this layer came from. */
  readonly origin: (nth: number) => number;
}

/** Every reading of a text. Embedded layers add up to at most twice its length, plus 1 KB. */
export function decodeLayers(text: string): Layer[] {
  const layers: Layer[] = [];
  let room = 2 * text.length + 1024;

  const add = (first: Stage, depth: number, origin: Layer['origin']): void => {
    const { stages, unfolded } = decodeInPlace(first);
    const { text: whole, through } = stages.at(-1) ?? first;
    const place = layers.length;
    let decoded = whole;
    for (const alphabet of depth < MAX_DEPTH ? [BASE64, HEX] : []) {
      const outer = decoded;
      const { text: inner, starts, rest } = decodeEmbedded(outer, alphabet);
      if (!inner || room <= 0) continue;
      const kept = inner.slice(0, room);
      room -= kept.length;
      decoded = rest;
      add({ text: kept, through: [...new Set([...through, alphabet.name])] }, depth + 1, (nth) =>
        origin(new StringCursor(outer).moveTo(starts[nth] ?? 0).index),
      );
    }
    // Before its inner layers, so that a plain match is not reported as a hidden one.
    layers.splice(place, 0, { stages, decoded, unfolded, isEmbedded: depth > 0, origin });
  };
  add({ text, through: [] }, 0, (nth) => nth);
  return layers;
}

function decodeInPlace(first: Stage): { stages: Stage[]; unfolded: string } {
  const stages = [first];
  let current = first;
  let unfolded = first.text;
  const step = (text: string, names: readonly string[]): void => {
    if (text === current.text) return;
    current = { text, through: [...new Set([...current.through, ...names])] };
    stages.push(current);
  };
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const before = current;
    step(decodeEscapes(current.text), ['escapes']);
    step(decodePercent(current.text), ['percent']);
    if (round === 0) unfolded = current.text;
    else if (current === before) break;
    const { text, tricks } = foldUnicode(current.text);
    step(text, tricks);
    if (current === before) break;
  }
  return { stages, unfolded };
}
