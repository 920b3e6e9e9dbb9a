/** The last few of any number of items. */
export class Latest<Item> {
  total = 0;
  readonly items: Item[] = [];

  constructor(private readonly capacity: number) {}

  add(item: Item): void {
    this.total++;
    if (this.items.push(item) > this.capacity) this.items.shift();
  }
}
