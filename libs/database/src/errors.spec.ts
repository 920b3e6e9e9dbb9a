import pg from 'pg';
import { DatabaseUnavailable } from './errors.js';

const fromServer = (code) => Object.assign(new pg.DatabaseError('', 0, 'error'), { code });

it.each([
  [true, new Error('Query read timeout')],
  [true, new Error('Connection terminated unexpectedly')],
  [true, new Error('read ECONNRESET')],
  [true, fromServer('57P01')],
  [true, fromServer('08P01')],
  [false, new Error('timeout exceeded when trying to connect')],
  [false, new Error('Connection terminated due to connection timeout')],
  [false, new Error('connect EHOSTUNREACH 10.0.0.1:5432')],
  [false, new Error('getaddrinfo ENOTFOUND db')],
  [false, fromServer('53100')],
  [false, 'too many events are waiting'],
])('it is %s that a statement may have committed after %s', (expected, cause) => {
  expect(new DatabaseUnavailable(cause).mayHaveCommitted).toBe(expected);
});
