/* eslint-disable no-control-regex */

/** A link with a query: whole, or relative where a field or markup says that it is one. */
const LINK =
  /(?:https?:\/\/|\/(?<=(?:(?:href|src|url|uri|link|next)(?:\x02|["']? ?[:=] ?["'\x02]?)|\]\()\/))[^\s"<>`\x01\x02]+/gi;
const SIGNATURE =
  /[?&;](?:[\w-]{0,20}(?:signature|hmac)|sig|__token__|hdnts)=|=eyJ[\w-]{8,2000}\./i;
const ELICITATION = /mode(?:\x02|["']: ?["'])url|elicitation_?id/i;
const URL_FIELD = /url(?:\x02|["']: ?["'\x02])$/;
/** An elicitation's message may stand between its mode and its URL. */
const NEARBY = 1000;

export interface Query {
  readonly start: number;
  readonly end: number;
  /** The server made it for the client to open, and any change breaks it. */
  readonly isSigned: boolean;
}

/** The queries of the links in a text. They are looked for only once something is found. */
export class Links {
  private queries: Query[] | undefined;

  constructor(private readonly text: string) {}

  queryAt(position: number): Query | undefined {
    const queries = (this.queries ??= this.findQueries());
    let low = 0;
    for (let high = queries.length; low < high;) {
      const middle = (low + high) >>> 1;
      if ((queries[middle]?.end ?? 0) <= position) low = middle + 1;
      else high = middle;
    }
    const query = queries[low];
    return query && query.start <= position ? query : undefined;
  }

  private findQueries(): Query[] {
    const queries: Query[] = [];
    if (!this.text.includes('?')) return queries;
    const mayElicit = ELICITATION.test(this.text);
    for (const { 0: link, index } of this.text.matchAll(LINK)) {
      const from = link.indexOf('?');
      if (from === -1) continue;
      const [query = ''] = link.slice(from).split('#', 1);
      const isSigned =
        SIGNATURE.test(query) || (mayElicit && this.isElicited(index, index + link.length));
      queries.push({ start: index + from, end: index + from + query.length, isSigned });
    }
    return queries;
  }

  private isElicited(start: number, end: number): boolean {
    const before = this.text.slice(Math.max(0, start - NEARBY), start);
    return (
      URL_FIELD.test(before.slice(-10)) &&
      (ELICITATION.test(before) || ELICITATION.test(this.text.slice(end, end + NEARBY)))
    );
  }
}
