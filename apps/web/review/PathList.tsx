import { Notice } from '../ui/Notice.tsx';

/** A warning about `paths`, followed by them. Nothing if there are none. */
export function PathList({ warning, paths }: { warning: string; paths: string[] }) {
  if (paths.length === 0) return null;
  return (
    <>
      <Notice tone="warning">{warning}</Notice>
      <ul className="review-output" tabIndex={0}>
        {paths.map((path) => (
          <li key={path}>
            <code className="prose">{path}</code>
          </li>
        ))}
      </ul>
    </>
  );
}
