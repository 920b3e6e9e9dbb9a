import { readMessage } from '#libs/mcp';
import type { ListName } from './listener.js';
import type { Session } from './session.js';
import type { SharedSubscription } from './siblings.js';

/** What one proxy tells the others of a session. It has checked and screened all of it. */
export type Word =
  /** A client's answer to a server's question, or its progress with one. */
  | { readonly kind: 'answer'; readonly text: string }
  /** A server's message for the client's stream. */
  | { readonly kind: 'say'; readonly text: string }
  | { readonly kind: 'cancel'; readonly requestId: string }
  | { readonly kind: 'level'; readonly level: string }
  | { readonly kind: 'subscribed'; readonly subscription: SharedSubscription }
  | { readonly kind: 'unsubscribed'; readonly shown: string }
  | { readonly kind: 'listChanged'; readonly server: string; readonly list: ListName }
  /** A stream opens. A proxy that has a newer one takes this word. */
  | { readonly kind: 'listening'; readonly id: string }
  | { readonly kind: 'roots' | 'inUse' | 'end' };

/** Does this proxy's part. Resolves to true if no other proxy can have one. */
export async function hear(session: Session, word: Word): Promise<boolean> {
  const { questions, upstreams, stream } = session;
  switch (word.kind) {
    case 'answer': {
      const message = readMessage(word.text, JSON.parse(word.text));
      if (message.kind === 'notification') return questions.passProgress(message);
      if (message.kind !== 'response' || !questions.awaits(message)) return false;
      // The server may take longer to accept it than the other proxy waits.
      void questions.passAnswer(message);
      return true;
    }
    case 'say':
      await stream?.reply.send(word.text);
      return stream !== undefined;
    case 'cancel':
      return session.cancel(word.requestId);
    case 'inUse':
      return session.isBusy;
    case 'subscribed':
      await stream?.adopt(word.subscription);
      return stream !== undefined;
    case 'listChanged':
      if (word.list !== 'tools') upstreams.existing(word.server)?.listings.forget();
      await stream?.listChanged(word.list);
      return stream !== undefined;
    case 'level':
      await upstreams.setLogLevel(word.level);
      break;
    case 'unsubscribed':
      await upstreams.unsubscribe(word.shown);
      break;
    case 'roots':
      upstreams.announceRoots();
      break;
    case 'listening':
      if (stream && stream.id > word.id) return true;
      session.stopListening();
      break;
    case 'end':
      void session.close();
  }
  return false;
}
