/** It changes nothing, but a read-only database refuses it. */
export const READ_ONLY_PROBE = 'UPDATE installation SET id = id WHERE false';

/**
 * Spills some 140 kB to a temporary file, which needs no privilege and leaves nothing to vacuum. Writing a row
 * would prove less: on a full disk that succeeds for as long as its page has room.
 */
export const DISK_PROBE = `SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 10000)`;
