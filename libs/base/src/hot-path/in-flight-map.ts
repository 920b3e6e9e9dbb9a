/**
 * A long-lived collection of short-lived things, oldest first. V8 chains a `Map`'s outgrown tables,
 * entries and all, so in a plain one each request would live until the next full collection.
 */
export class InFlightMap<Item extends object> implements Iterable<Item> {
  private readonly places = new Map<string | number, { item: Item | undefined }>();
  private added = 0;

  get size(): number {
    return this.places.size;
  }

  /** Returns the function that takes it out. A name must never be used again. */
  add(item: Item, name?: string): () => void {
    const key = name ?? this.added++;
    this.places.set(key, { item });
    return () => this.delete(key);
  }

  get(name: string): Item | undefined {
    return this.places.get(name)?.item;
  }

  delete(key: string | number): void {
    const place = this.places.get(key);
    if (place) place.item = undefined;
    this.places.delete(key);
  }

  *[Symbol.iterator](): Iterator<Item> {
    for (const { item } of this.places.values()) if (item) yield item;
  }
}
