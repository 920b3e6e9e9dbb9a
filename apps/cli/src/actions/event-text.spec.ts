import { callLines, eventColumns } from './event-text.js';

const nameOf = (id) => id;

test('a call shows its toolset, and that it ran as a task', () => {
  const call = { seq: 1, type: 'tool.call', outcome: 'allow', toolset: { name: 'desk' } };
  const result = { seq: 2, type: 'tool.result', outcome: 'success', task: 'relayed' };
  expect(callLines({ call, result }, nameOf).join('\n')).toMatch(/Toolset +desk\n.*Task +it ran/s);
});

test('a run of refused requests shows their method and their number', () => {
  const run = { outcome: 'refused', status: 200, code: 'task_not_found', count: 3 };
  expect(eventColumns(nameOf).SUBJECT({ ...run, method: 'tasks/get' })).toBe(
    'tasks/get (task_not_found, 3 times)',
  );
});

test('an actor has the name that was recorded', () => {
  const { ACTOR } = eventColumns(nameOf);
  expect(ACTOR({ actor: '1', by: { name: 'SCIM provisioning' } })).toBe('SCIM provisioning');
  expect(ACTOR({ actor: '1', by: { name: 'Sam', email: 's@example.com' } })).toBe('s@example.com');
});

const user = (active) => ({ user: { userName: 'sam', active }, changed: ['active'] });
const certificate = { field: 'ca', expiresAt: '2030-01-02T00:00:00Z' };

test.each([
  ['person.offboarded', { email: 'sam', matched: true }, 'sam'],
  ['person.offboarded', { email: 'sam', matched: false }, 'sam (matched nobody known)'],
  ['person.reinstated', { email: 'sam' }, 'sam'],
  ['login.succeeded', { issuer: 'i', subject: '00u7', email: 'sam' }, 'sam'],
  ['login.succeeded', { issuer: 'i', subject: '00u7', email: null }, '00u7'],
  ['scim_user.updated', user(false), 'sam (deactivated)'],
  ['scim_user.updated', user(true), 'sam (activated)'],
  ['scim_token.created', { scimToken: { id: '1', name: null } }, '1'],
  ['provisioning.reset', { userCount: 2, groupCount: 0 }, 'users: 2, groups: 0'],
  ['connector.connected', { connector: { name: 'lab' }, address: '::1' }, 'lab (from ::1)'],
  ['server.certificate_expiring', { server: 'crm', certificate }, 'crm (ca expires 2030-01-02)'],
  ['siem.failing', { siem: { origin: 'https://s' }, cause: 'rejected' }, 'https://s (rejected)'],
])('%s says what it is about', (type, detail, subject) => {
  expect(eventColumns(nameOf).SUBJECT({ type, ...detail })).toBe(subject);
});
