import { isolateHistory } from '@codemirror/commands';
import { setDiagnostics } from '@codemirror/lint';
import { Annotation, type Text } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import {
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  type ReactNode,
  type Ref,
} from 'react';
import { visible } from '#libs/base/text';
import type { Finding } from './findings.js';
import { setup } from './setup.js';

export interface CodeHandle {
  goTo(line: number): void;
}

interface Props {
  readonly label: string;
  readonly value: string;
  /** Without it, the text is read-only. */
  readonly onChange?: (value: string) => void;
  /** While there are none for this text yet, the earlier marks move with their lines. */
  readonly findings?: readonly Finding[];
  readonly ref?: Ref<CodeHandle>;
}

const fromOutside = Annotation.define<true>();

/** A line without its indentation. */
function spanOf(document: Text, number: number): { from: number; to: number } {
  const { from, to, text } = document.line(Math.min(number, document.lines));
  return { from: from + Math.max(0, text.search(/\S/)), to };
}

export function Code({ label, value, onChange, findings, ref }: Props): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const readOnly = !onChange;
  const typed = useEffectEvent((text: string) => onChange?.(text));
  const firstText = useEffectEvent(() => value);

  useLayoutEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((one) => one.annotation(fromOutside)))
        typed(state.doc.toString());
    });
    const made = new EditorView({
      parent: frame.current ?? undefined,
      doc: firstText(),
      extensions: [setup(label, readOnly), listener],
    });
    view.current = made;
    return () => made.destroy();
  }, [label, readOnly]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === value) return;
    editor.dispatch(setDiagnostics(editor.state, []), {
      changes: { from: 0, to: editor.state.doc.length, insert: value },
      annotations: [fromOutside.of(true), isolateHistory.of('full')],
    });
  }, [value]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !findings) return;
    const marks = findings.flatMap(({ severity, line, message }) =>
      line ? [{ ...spanOf(editor.state.doc, line), severity, message: visible(message) }] : [],
    );
    editor.dispatch(setDiagnostics(editor.state, marks));
  }, [findings]);

  useImperativeHandle(ref, () => ({
    goTo(line) {
      const editor = view.current;
      if (!editor) return;
      const { from } = spanOf(editor.state.doc, line);
      const effects = EditorView.scrollIntoView(from, { y: 'center' });
      editor.dispatch({ selection: { anchor: from }, effects });
      editor.focus();
    },
  }));

  return <div ref={frame} />;
}
