/** The title and the body of a pull request. */
import { createHash } from 'node:crypto';
import { describeCheck, type CheckStatement } from '#protocol/pull-request';
import { formatInlineCode } from '#shared/prompts/markdown-code';
import { redactUrls } from '../git/credentials.ts';

export interface PullRequestText {
  title: string;
  /** Without the statement of the check. */
  body: string;
}

const [START_MARKER, END_MARKER] = ['<!-- tandem:check -->', '<!-- /tandem:check -->'];

/** A pull request may be public, and a command line can assign a token to a variable. */
const formatCommand = (command: string) =>
  formatInlineCode(
    redactUrls(command).replace(/(?<=(?:token|secret|key|password)\w{0,40}=)(?:"[^"]*"|'[^']*'|\S)+/gi, '…'),
  );

/** GitHub stores a body that was edited in the browser with CRLF. */
export function removeCheckSection(body: string): string {
  const [first = '', ...sections] = body.replaceAll('\r\n', '\n').split(START_MARKER);
  const tails = sections.map((section) =>
    section
      .split(END_MARKER)
      .slice(section.includes(END_MARKER) ? 1 : 0)
      .join(''),
  );
  return [first, ...tails].join('').trim();
}

/** The statement names `commit`, so that it stays true after a push from elsewhere. */
export function appendCheckSection(body: string, check: CheckStatement | null, commit: string): string {
  const section = `${START_MARKER}\n**Check** (${commit.slice(0, 7)}): ${describeCheck(check, formatCommand)}\n${END_MARKER}`;
  return [removeCheckSection(body), section].filter(Boolean).join('\n\n');
}

const hashText = (text: string): string => createHash('sha256').update(text.trim()).digest('hex').slice(0, 16);

/**
 * Each field is the one in `requested`, else the one in `published` if a person wrote it, else the one in `generated`.
 * `generatedHashes` identifies the texts that Tandem generated earlier, and is returned with the new ones.
 */
export function selectText(
  generated: PullRequestText,
  requested: Partial<PullRequestText>,
  published?: PullRequestText,
  generatedHashes: string[] = [],
): PullRequestText & { generatedHashes: string[] } {
  const selectField = (field: keyof PullRequestText) => {
    const current = published && removeCheckSection(published[field]);
    const isEdited = current && !generatedHashes.includes(hashText(current));
    return requested[field] ?? (isEdited ? current : generated[field]);
  };
  return {
    title: selectField('title'),
    body: selectField('body'),
    generatedHashes: [generated.title, generated.body].map((text) => hashText(removeCheckSection(text))),
  };
}
