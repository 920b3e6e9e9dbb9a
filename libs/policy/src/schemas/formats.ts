const DATE = String.raw`\d{4}-\d\d-\d\d`;
const TIME = String.raw`\d\d:\d\d[\d:.z+-]*`;
const EMAIL = String.raw`^[^@]+@[^@\s]+$`;
const URI = String.raw`^[a-z][a-z\d+.-]*:\S*$`;
const HOST = String.raw`^[^\s:/@]+$`;

/** What every value of a format looks like. That is enough to tell forms apart, and takes linear time. */
const OUTLINES = new Map(
  Object.entries({
    date: `^${DATE}$`,
    time: `^${TIME}$`,
    'date-time': `^${DATE}[t ]${TIME}$`,
    duration: String.raw`^-?p[\d.,ymwdths]+$`,
    email: EMAIL,
    'idn-email': EMAIL,
    hostname: HOST,
    'idn-hostname': HOST,
    ipv4: String.raw`^(\d{1,3}\.){3}\d{1,3}$`,
    ipv6: String.raw`^[\da-f]*:[\da-f:.]+$`,
    uri: URI,
    url: URI,
    iri: URI,
    uuid: String.raw`^(urn:uuid:)?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$`,
    'json-pointer': '^(/|$)',
    byte: String.raw`^[a-z\d+/=\s]*$`,
  }).map(([name, outline]) => [name, new RegExp(outline, 'i')]),
);

export const isKnownFormat = (name: unknown): name is string =>
  typeof name === 'string' && OUTLINES.has(name);

export const mayHaveFormat = (name: string, text: string): boolean =>
  OUTLINES.get(name)?.test(text) ?? true;
