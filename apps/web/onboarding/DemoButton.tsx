import { Play } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { useOperation } from '../api/queries.ts';
import { useLanguage } from '../i18n/i18n.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { Button } from '../ui/Button.tsx';
import { useMessages } from './messages.ts';

export function DemoButton({ size }: { size?: 'small' }) {
  const t = useMessages();
  const language = useLanguage();
  const demo = useOperation('demoStart');
  // Not `onSuccess`: the push of the demo Project arrives first, and unmounts the first-run page with this button.
  const start = () =>
    void demo.mutateAsync({ language }).then(
      ({ id }) => navigate(getTaskRoute(id)),
      () => {},
    );

  return (
    <Button icon={Play} size={size} busy={demo.isPending} title={t('about')} onClick={start}>
      {t('try')}
    </Button>
  );
}
