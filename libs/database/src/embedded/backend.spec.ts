import { Backend } from './backend.js';
import { frame, query, READY } from './wire.js';

const prepared = Buffer.concat(['P', 'B', 'D', 'E', 'S'].map((type) => frame(type, '')));

function execute(messages, ...replies) {
  const database = {
    execProtocolRawStream: async (_, { onRawData }) =>
      onRawData(Buffer.concat([...replies.map((type) => frame(type, 'CE')), READY])),
  };
  const crash = (cause) => {
    throw new Error(cause);
  };
  return new Backend(database, crash).execute(messages);
}

it.each([
  ['a query that gets only "ready"', query('SELECT 1'), []],
  ['a prepared statement that is described, and never run', prepared, ['1', '2', 'T']],
  ['rows that break off', prepared, ['1', '2', 'T', 'D']],
])('does not pass on %s as a result', async (_, messages, replies) => {
  await expect(execute(messages, ...replies)).rejects.toThrow('neither a result nor an error');
});

it.each([
  ['no rows', prepared, ['1', '2', 'T', 'C']],
  ['an error', prepared, ['E']],
  ['an empty query', query(''), ['I']],
  ['a bare Sync', frame('S', ''), []],
])('passes on %s', async (_, messages, replies) => {
  expect(await execute(messages, ...replies)).toMatchObject({ idle: true });
});
