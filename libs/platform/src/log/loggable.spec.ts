import { loggableError, loggableText } from './loggable.js';

const thrownBy = (work) => {
  try {
    work();
  } catch (error) {
    return error;
  }
};

it.each([
  ['invalid input syntax for type uuid: "a" hunter2"', 'invalid input syntax for type uuid: …'],
  ['value "hunter2" is out of range for type integer', 'value …'],
  ['Could not find any entity of type "Key" matching: {"hash":"hunter2"}', /of type …$/],
  [
    'https://idp.example/k/hunter2?t=hunter2 cannot be used',
    'https://idp.example/… cannot be used',
  ],
  ['no answer from redis://:hunter2@cache:6379', 'no answer from redis://cache:6379/…'],
  ['no answer from postgres://me:12/hunter2@db/x', 'no answer from [url]'],
  [thrownBy(() => JSON.parse('{"password":hunter2}')).message, 'Unexpected token …'],
  [thrownBy(() => BigInt('hunter2')).message, 'Cannot convert …'],
  [thrownBy(() => new RegExp('(hunter2'.toString())).message, 'Invalid regular expression: …'],
])('keeps data out of: %s', (message, logged) => {
  expect(loggableText(new Error(message))).toMatch(logged);
  expect(loggableText(new Error(message))).not.toContain('hunter2');
});

it.each([
  'null value in column "name" of relation "agents" violates not-null constraint',
  "Cannot read properties of undefined (reading 'id')",
  "EACCES: permission denied, mkdir '/var/lib/gatehouse/reports'",
  "the tenant's keys cannot be read",
  'connect ECONNREFUSED 127.0.0.1:5432',
])('keeps what an operator needs: %s', (message) => {
  expect(loggableText(new Error(message))).toBe(message);
});

it("logs an error's type, code and frames, and nothing that is attached to it", () => {
  const error = Object.assign(new Error('bad "x\n    at hunter2"', { cause: 'hunter2' }), {
    code: '22P02',
    parameters: ['hunter2'],
    detail: 'Failing row contains (hunter2)',
  });
  const logged = loggableError(error);
  expect(logged).toMatchObject({ type: 'Error', code: '22P02', message: 'bad …' });
  expect(logged.stack).toContain('loggable.spec.ts');
  expect(JSON.stringify(logged)).not.toContain('hunter2');
});
