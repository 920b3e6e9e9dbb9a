/* eslint-disable no-control-regex */

/** Whole, or relative where a field or markup says that it is one. */
const LINK =
  /(?:(?:http|ws)s?:\/\/|\/(?<=(?:(?:href|src|url|uri|link|next)(?:\x02|["']? ?[:=] ?["'\x02]?)|\]\()\/))[^\s"<>`#\x01\x02]+/gi;
const SIGNATURE =
  /[?&;](?:[\w-]{0,20}(?:signature|hmac)|sign?|__token__|hdnts)=|=eyJ[\w-]{8,2000}\./i;
const ELICITATION = /mode(?:\x02|["']: ?["'])url|elicitation_?id/i;
const URL_FIELD = /url(?:\x02|["']: ?["'\x02])$/;
/** An elicitation's message may stand between its mode and its URL. */
const NEARBY = 1000;

export interface UrlSpan {
  readonly start: number;
  /** Before any fragment, which no server sees. */
  readonly end: number;
  /** The server made it for the client to open, and any change breaks it. */
  readonly isSigned: boolean;
}

/** The links in a text. They are looked for only once something is found that may be in one. */
export class UrlIndex {
  private links: UrlSpan[] | undefined;

  constructor(private readonly text: string) {}

  at(position: number): UrlSpan | undefined {
    const links = (this.links ??= this.find());
    let low = 0;
    for (let high = links.length; low < high;) {
      const middle = (low + high) >>> 1;
      if ((links[middle]?.end ?? 0) <= position) low = middle + 1;
      else high = middle;
    }
    const link = links[low];
    return link && link.start <= position ? link : undefined;
  }

  private find(): UrlSpan[] {
    const mayElicit = ELICITATION.test(this.text);
    return Array.from(this.text.matchAll(LINK), ({ 0: link, index: start }) => {
      const end = start + link.length;
      return {
        start,
        end,
        isSigned: SIGNATURE.test(link) || (mayElicit && this.isElicited(start, end)),
      };
    });
  }

  private isElicited(start: number, end: number): boolean {
    const before = this.text.slice(Math.max(0, start - NEARBY), start);
    return (
      URL_FIELD.test(before.slice(-10)) &&
      (ELICITATION.test(before) || ELICITATION.test(this.text.slice(end, end + NEARBY)))
    );
  }
}
