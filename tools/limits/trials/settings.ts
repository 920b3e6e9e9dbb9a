import { key, letters, times } from '../shapes.js';
import { oneByOne, trial, type Send, type Trial } from '../trial.js';

const adding =
  (path: string, make: (size: number) => object): Send =>
  (customer, size) =>
    customer.api('POST', path, make(size));

const running = (what: string, path: string, body: object): Trial => ({
  ...trial(`running ${what}`, 1, 20, new RegExp(`20 ${what}`), oneByOne(adding(path, () => body))),
  withoutWorker: true,
});

const withPatterns = (end: string): Send =>
  adding('/toolsets', (size) => ({
    name: key(size),
    tools: times(size, (at) => `mock/${key(at)}${end}`),
  }));

export const SETTINGS = [
  trial(
    "name: an agent's",
    15,
    200,
    /200/,
    adding('/agents', (size) => ({ name: letters(size), roles: ['user'] })),
  ),
  trial(
    'name: a role',
    10,
    200,
    /200/,
    adding('/agents', (size) => ({ name: key(size), roles: [letters(size)] })),
  ),
  trial(
    'name: a group',
    10,
    200,
    /200/,
    adding('/members', (size) => ({
      email: `${key(size)}@example.com`,
      role: 'approver',
      groups: [letters(size)],
    })),
  ),
  trial(
    'webhooks',
    1,
    10,
    /10 webhooks/,
    oneByOne((customer) => customer.api('POST', '/webhooks', { url: customer.mock.offer({}) })),
  ),
  trial(
    'connectors',
    5,
    100,
    /100 connectors/,
    oneByOne(adding('/connectors', (size) => ({ name: key(size) }))),
  ),
  trial(
    'toolsets',
    5,
    100,
    /100 toolsets/,
    oneByOne(adding('/toolsets', (size) => ({ name: key(size), tools: ['*'] }))),
  ),
  trial('toolsets: patterns', 20, 1000, /1,?000/, withPatterns('')),
  trial('toolsets: wildcards', 5, 100, /limit of 100 patterns/, withPatterns('*')),
  running('reports', '/reports', { format: 'csv' }),
  running('verifications', '/audit/verifications', {}),
];
