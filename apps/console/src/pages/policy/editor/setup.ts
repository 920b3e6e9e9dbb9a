import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, lintKeymap } from '@codemirror/lint';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { spellOut, UNSEEN } from '#libs/base/text';
import { STYLE_NONCE } from '../../../nonce.js';

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--info)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: [tags.labelName, tags.typeName, tags.keyword], color: 'var(--warn)' },
  { tag: tags.comment, color: 'var(--mantine-color-dimmed)', fontStyle: 'italic' },
  { tag: tags.punctuation, color: 'var(--mantine-color-dimmed)' },
]);

/** The library draws these marks with data: URLs, which the content security policy refuses. */
const marks = (severity: string, colour: string, radius: string): Record<string, Style> => ({
  [`.cm-lintRange-${severity}`]: {
    backgroundImage: 'none',
    textDecoration: `underline wavy ${colour}`,
    textDecorationSkipInk: 'none',
    textUnderlineOffset: '3px',
  },
  [`.cm-lint-marker-${severity}`]: { content: 'normal', background: colour, borderRadius: radius },
});

type Style = Record<string, string>;

const theme = EditorView.theme({
  '&': {
    height: 'clamp(16rem, 100dvh - 27rem, 60rem)',
    border: '1px solid var(--line)',
    borderRadius: 'var(--mantine-radius-md)',
    overflow: 'hidden',
    fontSize: '0.8125rem',
  },
  '&.cm-focused': { outline: '2px solid var(--mantine-primary-color-filled)' },
  '.cm-scroller': { fontFamily: 'var(--mantine-font-family-monospace)', lineHeight: '1.6' },
  '.cm-content': { caretColor: 'var(--mantine-color-text)', padding: '0.5rem 0' },
  '.cm-gutters': { background: 'var(--well)', color: 'var(--mantine-color-dimmed)', border: '0' },
  '.cm-specialChar': { color: 'var(--bad)', background: 'var(--bad-soft)', borderRadius: '3px' },
  '.cm-tooltip, .cm-panels': {
    background: 'var(--mantine-color-body)',
    color: 'inherit',
    border: '1px solid var(--line)',
  },
  '.cm-lint-marker': { width: '0.7em', height: '0.7em', margin: '0.25em 0 0 0.2em' },
  '.cm-lintRange-active': { backgroundColor: 'var(--warn-soft)' },
  ...marks('error', 'var(--bad)', '50%'),
  ...marks('warning', 'var(--warn)', '1px'),
});

function spelt(code: number): HTMLElement {
  const textContent = spellOut(String.fromCodePoint(code));
  return Object.assign(document.createElement('span'), {
    className: 'cm-specialChar',
    textContent,
  });
}

/** Left to type over coloured text, Chromium adds an inline style, which the page may not have. */
const typeOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data, cancelable }, view) {
    const { state } = view;
    if (inputType !== 'insertText' || !data || !cancelable) return false;
    if (state.readOnly || state.selection.main.empty) return false;
    view.dispatch(state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    return true;
  },
});

/** Tab is not bound, so that it leaves the editor as it leaves any other field. */
export const setup = (label: string, readOnly: boolean): Extension => [
  EditorView.cspNonce.of(STYLE_NONCE),
  EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
  EditorState.readOnly.of(readOnly),
  EditorView.lineWrapping,
  readOnly ? [] : lintGutter(),
  lineNumbers(),
  highlightSpecialChars({ specialChars: new RegExp(UNSEEN), render: spelt }),
  history(),
  typeOver,
  keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
  yaml(),
  syntaxHighlighting(colours),
  theme,
];
