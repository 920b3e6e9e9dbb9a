import { frame } from './wire.js';

/** Why the database is not serving. */
export interface Fault {
  readonly message: string;
  readonly isDiskFull: boolean;
}

export const fullDisk = (details: string): Fault => ({
  message: `the disk is full: ${details}`,
  isDiskFull: true,
});

/** PostgreSQL's log has the system's words for an error, and no code. */
export const faultOf = (message: string): Fault =>
  /No space left|quota exceeded/i.test(message)
    ? fullDisk(message)
    : { message, isDiskFull: false };

/** What PostgreSQL would say before it closes the connection: `disk_full`, or `cannot_connect_now`. */
export const fatalErrorFrame = ({ message, isDiskFull }: Fault): Buffer =>
  frame('E', `SFATAL\0VFATAL\0C${isDiskFull ? '53100' : '57P03'}\0M${message}\0\0`);
