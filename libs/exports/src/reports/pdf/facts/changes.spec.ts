import { EVENT_TYPES } from '#libs/contracts/event-types';
import { changeOf } from './changes.js';

test('every event of SCIM is among the changes, and names what it changed', () => {
  const named = { id: 'id', name: 'the name', userName: 'the name' };
  const detail = { user: named, group: named, scimToken: named, by: { name: 'SCIM provisioning' } };
  const types = EVENT_TYPES.filter((type) => type.startsWith('scim_'));
  expect(types.map((type) => changeOf({ type, ...detail }))).toMatchObject(
    Array(9).fill({ subject: 'the name', by: 'SCIM provisioning' }),
  );
});
