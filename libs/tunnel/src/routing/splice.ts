import { RESET, StreamReset, type Link, type Stream } from '../streams/index.js';

/** Passes a stream that another process offers on to a connector's socket, step by step. */
export function splice(near: Stream, offer: Buffer, socket: Link, isValid: Promise<boolean>): void {
  const far = socket.offer(offer);
  const mayAccept = isValid.catch(() => false);
  far
    .once('accepted', () => {
      void mayAccept.then((may) => {
        if (may && !far.destroyed) near.accept(far.acceptance);
        else near.reset(RESET.linkLost);
      });
    })
    .once('replied', (head: Buffer) => {
      near.reply(head);
      far.pipe(near);
    })
    .once('error', (error) =>
      near.reset(error instanceof StreamReset ? error.reason : RESET.failed),
    );
  near
    .once('released', (head: Buffer) => {
      far.release(head);
      near.pipe(far);
    })
    .once('close', () => far.destroy());
}
