export interface PageRequest {
  before?: number;
  limit: number;
}

/** Returns the parameters for `… < ? ORDER BY … DESC LIMIT ?`. The extra row shows whether a next page exists. */
export const getPageBounds = ({ before = Number.MAX_SAFE_INTEGER, limit }: PageRequest) => [before, limit + 1] as const;

export function toPage<Row>(rows: Row[], { limit }: PageRequest, getCursor: (row: Row) => number) {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: rows.length > limit && last !== undefined ? getCursor(last) : null };
}
