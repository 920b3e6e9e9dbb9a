export interface Finding {
  readonly detector: string;
  readonly score: number;
  /** The path of the value, clipped; never the matched text. */
  readonly where: string;
  /** The decodings that were needed to see it, outermost first. */
  readonly through: readonly string[];
  /** It is in the body of a file or document, where it can alert but never block. */
  readonly inDocument?: true;
}
