import { readdirSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { describeSize } from '#libs/base/units';
import { variables } from '../../libs/platform/src/config/variables.js';
import { code, section, table } from './markdown.js';

/** The doc comment of each property in the source text of an object. */
function commentsIn(source: string): [key: string, comment: string][] {
  return [...source.matchAll(/^(?: {2}\/\*\*((?:(?!\*\/)[^])*)\*\/\n)? {2}(\w+):/gm)].map(
    ([, comment, key = '']) => {
      if (!comment) throw new Error(`${key} needs a doc comment, for the reference`);
      return [key, comment.replaceAll(/\n +\*(?= )/g, '').trim()];
    },
  );
}

function defaultOf(schema: z.ZodType): string {
  const has = schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  const text = has ? String(schema.def.defaultValue) : '';
  return text && code(text);
}

export function variableTables(): string[] {
  const shape: Record<string, z.ZodType> = variables.shape;
  const source = readFileSync('libs/platform/src/config/variables.ts', 'utf8');
  const [, ...groups] = source.slice(source.indexOf('const variables')).split(/^ {2}\/\/ /m);
  return groups.map((group) => {
    const rows = commentsIn(group).map(([name, comment]) => [
      code(name),
      defaultOf(shape[name] as z.ZodType),
      comment,
    ]);
    const title = group.slice(0, group.indexOf('\n'));
    return section(title, table(['Variable', 'Default', 'Meaning'], rows));
  });
}

type Limit = number | { [part: string]: Limit };

const UNITS = { d: 86_400_000, h: 3_600_000, min: 60_000, s: 1000 };

function duration(ms: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => ms % size === 0) ?? ['ms', 1];
  return `${ms / size} ${unit}`;
}

/** The name gives the unit. Where it does not, only a size is a multiple of 256 KiB. */
function amount(name: string, value: Limit): string {
  if (typeof value === 'object')
    return Object.entries(value)
      .map(([part, one]) => amount(part, one) + (/[A-Z]/.test(part) ? '' : ` ${part}`))
      .join(', ');
  if (name.endsWith('Ms')) return duration(value);
  if (name.endsWith('Seconds')) return duration(value * 1000);
  if (value % (/bytes/i.test(name) ? 2 ** 10 : 2 ** 18) === 0) return describeSize(value);
  const unit = /(Bytes|Days|Length)$/.exec(name)?.[0].replace('Length', 'characters') ?? '';
  return `${value.toLocaleString('en-US')} ${unit.toLowerCase()}`.trim();
}

/** A table for each object of constants in a limits.ts, under the heading in its comment. */
export async function limitTables(): Promise<string[]> {
  const files = readdirSync('libs', { recursive: true, encoding: 'utf8' });
  const tables: string[] = [];
  for (const file of files.filter((name) => name.endsWith('/limits.ts'))) {
    const exported = (await import(`../../libs/${file.replace(/ts$/, 'js')}`)) as Record<
      string,
      Record<string, Limit>
    >;
    const objects = readFileSync(`libs/${file}`, 'utf8').matchAll(
      /^\/\*\* (.+) \*\/\nexport const (\w+) = \{\n([^]*?)^\} as const/gm,
    );
    for (const [, title = '', name = '', body = ''] of objects) {
      const rows = commentsIn(body).map(([key, comment]) => [
        comment,
        amount(key, exported[name]?.[key] as Limit),
      ]);
      tables.push(section(title, table(['What', 'Limit'], rows)));
    }
  }
  return tables.sort();
}

/** The metric sets need a running app, so their declarations are read as text. */
export function metricTables(): string[] {
  const titles = { port: 'Every process', proxy: 'Proxy', api: 'API', worker: 'Worker' };
  const types: Record<string, string> = { seconds: 'histogram', reading: 'gauge' };
  return Object.entries(titles).map(([file, title]) => {
    const source = readFileSync(`libs/platform/src/telemetry/metrics/${file}.ts`, 'utf8');
    const declarations = source.matchAll(
      /this\.(\w+)\(\s*'(gatehouse_\w+)',\s*(['"])(.+?)\3((?:,\s*'\w+')*)/g,
    );
    const rows = [...declarations].map(([, method = '', name = '', , help = '', labels = '']) => [
      code(name),
      types[method] ?? method,
      (labels.match(/\w+/g) ?? []).map(code).join(', '),
      help,
    ]);
    return section(title, table(['Metric', 'Type', 'Labels', 'Meaning'], rows));
  });
}
