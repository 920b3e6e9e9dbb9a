/** A4, in points. */
export const PAGE = { left: 48, width: 499, top: 50, bottom: 785, footer: 803 } as const;

/** The three decisions differ in lightness too, for grey print and colour-blind readers. */
export const COLOURS = {
  ink: '#1b2430',
  muted: '#5a6675',
  rule: '#d9dee5',
  wash: '#f3f5f8',
  white: '#ffffff',
  accent: '#1f4e79',
  good: '#1b6e44',
  warning: '#8f5a00',
  bad: '#a8231b',
  allow: '#6f9fcc',
  hold: '#f2c14e',
  deny: '#a8231b',
} as const;
export type Colour = keyof typeof COLOURS;

export interface Style {
  readonly size: number;
  readonly bold?: boolean;
  readonly colour?: Colour;
  readonly align?: 'right' | 'centre';
}

export const BODY: Style = { size: 9.5 };
export const SMALL: Style = { size: 8, colour: 'muted' };

export const lineHeight = ({ size }: Style): number => size * 1.4;
