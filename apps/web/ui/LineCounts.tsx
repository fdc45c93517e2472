import './line-counts.css';

export function LineCounts({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span className="line-counts">
      {additions > 0 && <ins>+{additions}</ins>}
      {deletions > 0 && <del>−{deletions}</del>}
    </span>
  );
}
