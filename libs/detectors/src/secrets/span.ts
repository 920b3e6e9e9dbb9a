export interface Span {
  readonly kind: string;
  readonly start: number;
  readonly end: number;
}

export type Add = (kind: string, start: number, length: number) => void;
