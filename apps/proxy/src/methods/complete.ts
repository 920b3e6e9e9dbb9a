import { LIMITS } from '#libs/platform/config';
import { findCaseVariant, isObject, RawObject } from '#libs/base/json';
import type { Response } from '#libs/mcp';
import type { PolicyTool } from '#libs/policy';
import { decideOnce } from '../decision/decide.js';
import { prepare } from '../decision/prepare.js';
import { visibleTo } from '../tenants/catalog.js';
import type { Asked } from '../request.js';
import { Rejection } from '../rejection.js';
import { Stop } from '../step.js';
import { callOf } from './as-call.js';
import { findPrompt, findResource } from './find.js';

const NO_SUGGESTIONS = RawObject.of('{"completion":{"values":[]}}');
const REF_KEYS = new Set(['type', 'name', 'uri']);

export async function complete(request: Asked): Promise<RawObject | Response | Stop> {
  const { message, session, tenant } = request;
  const ref = isObject(message.params.ref) ? message.params.ref : {};
  const field = ref.type === 'ref/prompt' ? 'name' : 'uri';
  const name = ref[field];
  const known = ref.type === 'ref/prompt' || ref.type === 'ref/resource';
  if (
    !known ||
    typeof name !== 'string' ||
    name.length > LIMITS.uriLength ||
    findCaseVariant(Object.keys(ref), REF_KEYS)
  ) {
    return new Rejection(request, 'invalid_params', 'params.ref must name a prompt or a resource');
  }

  const { subject, host } = await (field === 'name' ? findPrompt : findResource)(request, name);
  const asked = field === 'uri' ? { ...subject, kind: 'template' as const } : subject;
  if (!host?.profile.capabilities.completions) return NO_SUGGESTIONS;
  const call = callOf('completion', request, { subject: asked, host });
  const decided = await decideOnce(call, await prepare(call));
  if (decided instanceof Stop) return decided;
  if (decided.committed.decision.verdict.decision !== 'allow') return NO_SUGGESTIONS;

  const params = message.raw.object('params');
  const renamed = params.with({
    ref: params.object('ref').with({ [field]: JSON.stringify(subject.name) }),
  });
  const { message: response } = await session.upstreams
    .to(tenant, host)
    .pass(request, renamed, { repeatable: true });
  return field === 'uri' ? withoutForbidden(request, subject, response) : response;
}

/** A suggestion names a resource, so it is judged as the URI that it would make. */
function withoutForbidden(request: Asked, template: PolicyTool, response: Response): Response {
  const { argument, context } = request.message.params;
  const { completion } = response.result ?? {};
  if (!isObject(completion) || !Array.isArray(completion.values)) return response;

  const mayUse = visibleTo(request);
  const known = isObject(context) && isObject(context.arguments) ? context.arguments : {};
  const uriWith = (value: unknown): string =>
    template.name.replace(/\{[+#./;?&]?([^{}*]*)\*?\}/g, (whole, name: string) => {
      const given = isObject(argument) && argument.name === name ? value : known[name];
      return typeof given === 'string' ? given : whole;
    });
  const values = completion.values.filter((value) => mayUse({ ...template, name: uriWith(value) }));
  if (values.length === completion.values.length) return response;
  const result = response.raw
    .object('result')
    .with({ completion: JSON.stringify({ values, hasMore: completion.hasMore }) });
  return { ...response, raw: response.raw.with({ result }) };
}
