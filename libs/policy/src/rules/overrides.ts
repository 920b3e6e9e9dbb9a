import { z } from 'zod';
import { rateSchema, type Rate } from '#libs/base/units';
import type { NamePattern } from './glob.js';
import { isTool, type PolicyTool, type ToolName } from './model.js';

export interface ToolLimit {
  /** Where the policy sets it, such as `limits.perTool`. */
  readonly rule: string;
  readonly rate: Rate;
}

interface Override {
  readonly pattern: NamePattern;
  readonly rates: readonly Rate[];
}

export const EXACT_TOOL = "must be one tool's own name, as server/tool";

/** A `*` in it is a character like any other. */
export function parseToolName(text: string): ToolName | undefined {
  const [, server, name] = /^([\w-]+)\/(.+)$/s.exec(text) ?? [];
  return server === undefined || name === undefined ? undefined : { server, name };
}

const rates = z
  .array(rateSchema, 'must be a list of rates, such as [300/min]')
  .min(1, 'must not be empty')
  .refine(
    (all) => new Set(all.map(({ windowMs }) => windowMs)).size === all.length,
    'must not have two rates for one length of window',
  );

export const overridesSchema = z.record(z.string(), rates).transform((byTool, context) =>
  Object.entries(byTool).flatMap(([text, rates]): Override[] => {
    const tool = parseToolName(text);
    if (!tool) {
      context.addIssue({ code: 'custom', path: [text], message: EXACT_TOOL });
      return [];
    }
    const pattern: NamePattern = {
      text,
      matchesServer: (server) => server === tool.server,
      matches: ({ server, name }) => server === tool.server && name === tool.name,
    };
    return [{ pattern, rates }];
  }),
);

/** An override replaces only the limit with its window, so that a higher rate a minute leaves a cap a day. */
export function withOverrides(
  limits: readonly ToolLimit[],
  overrides: readonly Override[] | null | undefined,
  tool: PolicyTool,
): readonly ToolLimit[] {
  const own = isTool(tool) ? overrides?.find(({ pattern }) => pattern.matches(tool)) : undefined;
  if (!own) return limits;
  const rule = `limits.overrides.${own.pattern.text}`;
  return [
    ...own.rates.map((rate) => ({ rule, rate })),
    ...limits.filter(({ rate }) => !own.rates.some(({ windowMs }) => windowMs === rate.windowMs)),
  ];
}
