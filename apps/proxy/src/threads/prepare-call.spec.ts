import { resolveAnnotations } from '#libs/policy';
import { prepareCopiedCall } from './prepare-call.js';

const prepare = (policy) =>
  prepareCopiedCall({
    kind: 'call',
    policy: JSON.stringify(policy),
    secrets: [],
    call: {
      caller: { id: 'a', name: 'a', email: '', roles: [], claims: {} },
      tool: { server: 's', name: 't', annotations: resolveAnnotations({}) },
      argumentsText: '{"n":1}',
      now: new Date(),
    },
    host: { settings: {} },
    pin: { definition: '{"name":"t","inputSchema":{"required":["path"]}}', digest: 'd' },
  });

const codesIn = ({ plan }) => plan.flatMap((one) => one?.objections ?? []).map(({ code }) => code);

it("runs a tool's schema only for a caller who may use the tool", () => {
  expect(codesIn(prepare({ allow: [{}] }))).toEqual(['schema_mismatch']);
  const hidden = prepare({ allow: [] });
  expect(codesIn(hidden)).toEqual(['tool_not_allowed']);
  expect(hidden.recorded).toEqual({ arguments: { value: { n: 1 }, exact: true } });
});
