import { CornerLeftUp, Folder, FolderGit2 } from 'lucide-react';
import { useApiQuery } from '../api/queries.ts';
import { Badge } from '../ui/Badge.tsx';
import { TextField } from '../ui/Field.tsx';
import { useMessages } from './messages.ts';
import './projects.css';

const addTrailingSlash = (directory: string) => directory.replace(/\/?$/, '/');

/** Completes the path as a shell does: lists the directory up to the last slash, filtered by the rest. */
export function PathField({
  hint,
  machine,
  value,
  onChange,
}: {
  hint: string;
  /** The machine whose directories are listed. Null for that of this server. */
  machine: string | null;
  value: string;
  onChange: (path: string) => void;
}) {
  const t = useMessages();
  const path = value.trim();
  const nameIndex = path.lastIndexOf('/') + 1;
  const nameFilter = path.slice(nameIndex).toLowerCase();

  const { data, error } = useApiQuery(
    'folderList',
    { path: path.slice(0, nameIndex) || '~', machine: machine ?? undefined },
    { keepPrevious: true },
  );
  const directories = data?.folders.filter(({ name }) => name.toLowerCase().includes(nameFilter)) ?? [];
  const parent = data?.parent;

  return (
    <>
      <TextField data-autofocus mono label={t('path')} hint={hint} value={value} onChange={onChange} />
      <ul className="folder-list" aria-label={t('folders')}>
        {parent && (
          <li>
            <button type="button" className="menu-item muted" onClick={() => onChange(addTrailingSlash(parent))}>
              <CornerLeftUp />
              {t('parent')}
            </button>
          </li>
        )}
        {directories.map((directory) => (
          <li key={directory.path}>
            <button
              type="button"
              className="menu-item"
              onClick={() => onChange(directory.repository ? directory.path : addTrailingSlash(directory.path))}
            >
              {directory.repository ? <FolderGit2 /> : <Folder />}
              <span className="grow truncate">{directory.name}</span>
              {directory.repository && <Badge tone="accent">Git</Badge>}
            </button>
          </li>
        ))}
        {(data || error) && directories.length === 0 && (
          <li className="hint">{t(error ? 'unreadableFolder' : 'noFolders')}</li>
        )}
        {data?.truncated && <li className="hint">{t('tooManyFolders')}</li>}
      </ul>
    </>
  );
}
