/** Resolves to true if the text was for this process alone, so that nobody need wait for the rest. */
export type TopicHandler = (text: string) => Promise<boolean>;

/** What a topic's notes may hold. */
export const NOTES_BYTES = 128 * 1024;

/** The other processes that share the state. Each listens to the topics that it has a part in. */
export interface Peers {
  /** Never rejects: if the state is unavailable, listening begins when it is back. */
  listen(topic: string, handler: TopicHandler): Promise<void>;
  leave(topic: string): void;
  /**
   * Reaches the others that listen now, once at most. Resolves to true when one has taken it, and
   * to false when all have heard it and none has. Rejects if that is not known within two seconds.
   */
  tell(topic: string, text: string): Promise<boolean>;
  /** Leaves a note for those that come later, unless the notes are full. Without a value, removes it. */
  note(topic: string, name: string, value: string | undefined, ttlMs: number): Promise<void>;
  /** Reads the notes, and keeps them for another `ttlMs`. */
  notes(topic: string, ttlMs: number): Promise<Map<string, string>>;
  dropNotes(topic: string): Promise<void>;
}
