/** A changed file, as a row of the list and as the header of its diff. */
import {
  ChevronDown,
  ChevronRight,
  MessageSquarePlus,
  SquareArrowRight,
  SquareDot,
  SquareMinus,
  SquarePlus,
} from 'lucide-react';
import { memo, useState } from 'react';
import { quotePathIfNeeded } from '#shared/diff/patch';
import type { ChangedFile } from '#protocol/review';
import { Mark, type StatusStyle } from '../ui/Badge.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { useMessages as useUiMessages } from '../ui/messages.ts';
import { MoreRow, RowList } from './RowList.tsx';
import { LineCounts } from '../ui/LineCounts.tsx';
import { useMessages } from './messages.ts';
import type { DisplayedFile } from './useFiles.ts';

/** Rendering more rows at once would delay input in the terminals. */
const PAGE_SIZE = 200;

const statusStyles: Record<ChangedFile['status'], StatusStyle> = {
  added: { tone: 'success', icon: SquarePlus },
  modified: { tone: 'warning', icon: SquareDot },
  deleted: { tone: 'danger', icon: SquareMinus },
  renamed: { tone: 'accent', icon: SquareArrowRight },
};

/** The name comes first, so that the directory is what gets truncated. */
function FileName({ file }: { file: ChangedFile }) {
  const t = useMessages();
  const [, directory, name = ''] = /^(?:(.*)\/)?(.+)$/s.exec(file.path) ?? [];
  return (
    <>
      <Mark {...statusStyles[file.status]} label={t(`diff.status.${file.status}`)} />
      <span className="grow truncate" title={file.path}>
        {name.includes('\n') ? quotePathIfNeeded(name) : name}{' '}
        <span className="muted">
          {directory} {file.oldPath && `← ${file.oldPath}`}
        </span>
      </span>
      {file.omitted ? <span className="hint">{t(`diff.omitted.${file.omitted}`)}</span> : <LineCounts {...file} />}
    </>
  );
}

const FileRow = memo(function FileRow({
  file,
  onOpen,
}: {
  file: DisplayedFile;
  onOpen: (file: DisplayedFile) => void;
}) {
  return (
    <li>
      <button type="button" className="review-row row" tabIndex={-1} onClick={() => onOpen(file)}>
        <FileName file={file} />
      </button>
    </li>
  );
});

export function FileList({ files, onOpen }: { files: DisplayedFile[]; onOpen: (file: DisplayedFile) => void }) {
  const t = useMessages();
  const tUi = useUiMessages();
  const [count, setCount] = useState(PAGE_SIZE);
  return (
    <RowList className="review-files" label={t('diff.fileList')}>
      {files.slice(0, count).map((file) => (
        <FileRow key={file.path} file={file} onOpen={onOpen} />
      ))}
      {files.length > count && <MoreRow label={tUi('showMore')} onClick={() => setCount(count + PAGE_SIZE)} />}
    </RowList>
  );
}

interface FileHeaderProps {
  file: DisplayedFile;
  isCollapsed: boolean;
  onToggle: () => void;
  onFetch: () => void;
  onComment?: () => void;
}

export function FileHeader({ file, isCollapsed, onToggle, onFetch, onComment }: FileHeaderProps) {
  const t = useMessages();
  const { path } = file;
  const hasLines = file.parsed.hunks.length > 0;
  const modes = /^old mode (\d+)\nnew mode (\d+)$/m.exec(file.patch?.slice(0, 10_000) ?? '');

  return (
    <div className="review-file row">
      <IconButton
        size="small"
        icon={isCollapsed || !hasLines ? ChevronRight : ChevronDown}
        label={t(isCollapsed ? 'diff.unfold' : 'diff.fold', { path })}
        disabled={!hasLines}
        onClick={onToggle}
      />
      <FileName file={file} />
      {modes && <span className="hint">{`${modes[1]} → ${modes[2]}`}</span>}
      {file.patch === null && (
        <Button size="small" onClick={onFetch}>
          {t('diff.load')}
        </Button>
      )}
      {hasLines && onComment && (
        <IconButton size="small" icon={MessageSquarePlus} label={t('comments.add', { path })} onClick={onComment} />
      )}
    </div>
  );
}
