/** A terminal's screen beside the adapter's rules: the one that matched, and those that did not. */
import { Check, Minus } from 'lucide-react';
import { useLayoutEffect, useRef, type CSSProperties } from 'react';
import type { SlotEvidence } from '#protocol/inspector';
import type { Screen } from '#protocol/screen';
import type { Slot } from '#protocol/task';
import { Mark } from '../../ui/Badge.tsx';
import { Disclosure } from '../../ui/Disclosure.tsx';
import { formatTimeOfDay } from '../durations.ts';
import { useMessages } from '../messages.ts';

type Rule = SlotEvidence['rules'][number];

function ScreenText({ screen, at, evidence }: { screen: Screen; at: number; evidence?: string | null }) {
  const t = useMessages();
  const box = useRef<HTMLPreElement>(null);
  // A program that keeps its prompt at the bottom leaves most of a tall screen empty.
  const text = screen.lines
    .join('\n')
    .replace(/^\n+|\n+$/g, '')
    .replace(/\n{4,}/g, '\n⋮\n');
  const lines = text ? text.split('\n') : [];
  const columnCount = Math.max(1, ...lines.map(({ length }) => length));
  const quoted = evidence?.trim();
  const matchIndex = quoted ? lines.findLastIndex((line) => line.includes(quoted)) : -1;

  // Scrolls to the matched line, or else to the last line.
  useLayoutEffect(() => {
    const { current } = box;
    const mark = current?.querySelector('mark');
    if (current) current.scrollTop = mark ? mark.offsetTop - current.clientHeight / 2 : current.scrollHeight;
  }, [screen.version, matchIndex]);

  /** A rule's evidence can also be the terminal's title, or the program's status signal. */
  const renderSignal = (value: string, tCommon: string) => (
    <> · {value === evidence ? <mark>{tCommon}</mark> : tCommon}</>
  );

  return (
    <figure className="inspector-screen" style={{ '--columns': columnCount } as CSSProperties}>
      <pre ref={box} tabIndex={0} role="group" aria-label={t('screen.label')}>
        {lines.length === 0 && <span className="muted">{t('screen.blank')}</span>}
        {lines.map((line, row) => (row === matchIndex ? <mark key={row}>{`${line}\n`}</mark> : `${line}\n`))}
      </pre>
      <figcaption className="hint">
        {t('screen.readAt', { time: formatTimeOfDay(at).slice(0, 8) })} ·{' '}
        {t('screen.cursor', { row: screen.cursor.row + 1, column: screen.cursor.column + 1 })}
        {screen.title && renderSignal(screen.title, t('screen.title', { title: screen.title }))}
        {screen.status && renderSignal(screen.status, screen.status)}
      </figcaption>
    </figure>
  );
}

function RuleRow({ rule, isMatchedRule }: { rule: Rule; isMatchedRule: boolean }) {
  const t = useMessages();
  const matches = rule.evidence !== null;

  return (
    <li>
      <Mark
        tone={isMatchedRule ? 'success' : 'neutral'}
        icon={matches ? Check : Minus}
        label={t(matches ? 'screen.matches' : 'screen.doesNotMatch')}
      />
      <div className="grow">
        <code>{rule.name}</code> <span className="hint">→ {t(`reading.${rule.dialog ?? rule.kind}`)}</span>
        <p className="hint" lang="en">
          {rule.looksFor}
        </p>
        {rule.evidence && <q className="mono">{rule.evidence.trim()}</q>}
      </div>
    </li>
  );
}

function Rules({ rules, matchedRule }: { rules: Rule[]; matchedRule?: Rule }) {
  const t = useMessages();
  const renderRules = (shown: Rule[]) => (
    <ul className="inspector-screen-rules">
      {shown.map((rule, index) => (
        <RuleRow key={index} rule={rule} isMatchedRule={rule === matchedRule} />
      ))}
    </ul>
  );

  // With no match, the `idle` and `working` rules come first, since one of them would have completed the startup.
  const leading = matchedRule ? [matchedRule] : rules.filter(({ kind }) => kind === 'idle' || kind === 'working');
  const others = rules.filter((rule) => !leading.includes(rule));
  return (
    <div>
      {renderRules(leading)}
      {others.length > 0 && (
        <Disclosure title={t('screen.otherRules', { count: others.length })}>{renderRules(others)}</Disclosure>
      )}
    </div>
  );
}

export function ScreenEvidence({ slot, evidence: { at, screen, rules } }: { slot: Slot; evidence: SlotEvidence }) {
  const t = useMessages();
  const isLive = slot.activity !== null;
  const matchedRule = isLive ? rules.find(({ evidence }) => evidence !== null) : undefined;

  function formatSummary(): string {
    if (matchedRule) return t('screen.recognised', { reading: t(`reading.${matchedRule.dialog ?? matchedRule.kind}`) });
    if (isLive) return rules.length > 0 ? t('screen.unrecognised', { count: rules.length }) : t('screen.noRules');
    if (slot.exit?.signal) return t('screen.signalled', { signal: slot.exit.signal });
    if (typeof slot.exit?.code === 'number') return t('screen.exited', { code: slot.exit.code });
    return t('screen.notRunning');
  }

  return (
    <div className="inspector-part">
      <p>{formatSummary()}</p>
      {screen && (
        <div className="inspector-evidence">
          <ScreenText screen={screen} at={at} evidence={matchedRule?.evidence} />
          {isLive && rules.length > 0 && <Rules rules={rules} matchedRule={matchedRule} />}
        </div>
      )}
    </div>
  );
}
