import { createLogger } from '#libs/platform/log';
import { Keyring } from '#libs/keyring';
import { GroupCommit } from './group-commit.js';

const keyring = new Keyring('00000000-0000-4000-8000-000000000001', [
  {
    id: '00000000-0000-4000-8000-000000000002',
    purpose: 'audit',
    active: true,
    secret: Buffer.alloc(32, 1),
  },
]);
const event = (type, callId) => ({ type, actor: null, outcome: 'success', detail: { callId } });

/** A real database cannot be made to come back at an exact attempt. */
function commitsAfter(failures) {
  const stored = [];
  const database = {
    async acrossTenants(_sql, columns) {
      if (failures-- > 0) throw new Error('it is down');
      stored.push(
        ...Buffer.concat(columns)
          .toString()
          .match(/call-\d/g),
      );
      return [];
    },
  };
  return { stored, audit: new GroupCommit(database, createLogger('test', 'silent')) };
}

it('stores a result once if the database returns while it closes, and never a refused call', async () => {
  const { stored, audit } = commitsAfter(2);
  audit.commitSoon(keyring, event('tool.result', 'call-1'));
  await expect(audit.commit(keyring, event('tool.call', 'call-2'), { version: 1 })).rejects.toThrow(
    'down',
  );
  await audit.close();
  expect([stored, audit.backlog]).toEqual([['call-1'], 0]);
});
