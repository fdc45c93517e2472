import type { ReactNode } from 'react';
import type { Usage } from '#protocol/usage';
import { usageFields } from '#shared/usage';
import { useLanguage } from '../i18n/i18n.ts';
import { useMessages } from './messages.ts';

interface UsageTableProps {
  /** The header of the first column. */
  heading: string;
  rows: { key: string; name: ReactNode; usage: Usage | null }[];
  total?: Usage | null;
}

function UsageRow({ name, usage }: { name: ReactNode; usage: Usage | null }) {
  const t = useMessages();
  const language = useLanguage();
  return (
    <tr>
      <th scope="row">{name}</th>
      {usage ? (
        usageFields.map((field) => <td key={field}>{usage[field].toLocaleString(language)}</td>)
      ) : (
        <td colSpan={usageFields.length} className="muted">
          {t('notReported')}
        </td>
      )}
    </tr>
  );
}

export function UsageTable({ heading, rows, total }: UsageTableProps) {
  const t = useMessages();
  return (
    <table className="usage-table" aria-label={heading}>
      <thead>
        <tr>
          <th scope="col">{heading}</th>
          {usageFields.map((field) => (
            <th key={field} scope="col">
              {t(field)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ key, name, usage }) => (
          <UsageRow key={key} name={name} usage={usage} />
        ))}
      </tbody>
      {total && (
        <tfoot>
          <UsageRow name={t('total')} usage={total} />
        </tfoot>
      )}
    </table>
  );
}
