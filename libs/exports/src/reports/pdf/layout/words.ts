export const number = (value: number): string => value.toLocaleString('en-US');

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${number(count)} ${count === 1 ? one : many}`;

/** To the second, in UTC. A broken chain may hold times that are none. */
export function moment(time: number | Date): string {
  const date = new Date(time);
  return Number.isNaN(Number(date))
    ? 'unreadable'
    : date.toISOString().slice(0, -5).replace('T', ' ');
}

export const dateOf = (time: number | Date): string => moment(time).replace(/ .*/, '');
