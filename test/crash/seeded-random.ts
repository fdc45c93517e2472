import { createHash } from 'node:crypto';

/** Random choices that a seed repeats. The timing of real processes is the part that no seed can fix. */
export function createSeededRandom(seed: string) {
  let drawCount = 0;
  const nextInt = (limit: number) =>
    createHash('sha256').update(`${seed} ${drawCount++}`).digest().readUInt32BE() % limit;
  const pickItem = <Item>(items: Item[]) => items[nextInt(items.length)];
  const pickWeighted = <Item>(items: [number, Item][]) =>
    pickItem(items.flatMap(([weight, item]) => Array<Item>(weight).fill(item)));
  return { nextInt, pickItem, pickWeighted };
}

export type SeededRandom = ReturnType<typeof createSeededRandom>;
