import { randomUUID } from 'node:crypto';
import ipaddr from 'ipaddr.js';
import { post } from '#libs/exports/webhooks';
import { Egress } from '#libs/platform/egress';
import { deliver } from '../../libs/exports/src/siem/push/deliver.js';

/** Makes one attempt as the worker does, over HTTP, but with no database and no real pauses. */
export function useDelivery() {
  const egress = new Egress({ egressAllow: [ipaddr.parseCIDR('127.0.0.1/32')] });
  afterAll(() => egress.close());
  return (settings, events, { failures = 0, retried = [] } = {}) => {
    const { format = 'ndjson', batchSize = 500, ...endpoint } = settings;
    const receiver = {
      headers: {},
      ...endpoint,
      attemptId: randomUUID(),
      failures,
      post: (request) => post(egress, { ...request, answerBytes: 4_000_000 }, 60_000),
      sleep: () => Promise.resolve(),
    };
    const tenant = { id: 't', slug: 'acme' };
    return deliver(receiver, { format, batchSize, tenant, events, retried });
  };
}

/** The outcomes that are not `taken`, as `seq result`. */
export const faultsOf = (outcomes) =>
  outcomes
    .filter(({ verdict }) => verdict.result !== 'taken')
    .map(
      ({ event, verdict, stubTaken }) =>
        `${event.seq} ${verdict.result}${stubTaken ? ', stub' : ''}`,
    );
