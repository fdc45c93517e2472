/** The demo's repository, and what its scripted agents say and write. */

export const sampleFiles = {
  'README.md': "# slug\n\nThe sample repository of Tandem's demo. Its tests run with `node --test`.\n",
  'package.json': '{ "name": "slug", "private": true, "type": "module" }\n',
  'slug.js': `/** Turns a title into the last part of its address. */
export function slug(title) {
  return title.toLowerCase().replaceAll(' ', '-');
}
`,
  'slug.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slug } from './slug.js';

test('joins words with dashes', () => {
  assert.equal(slug('Hello World'), 'hello-world');
});
`,
};

const createSlugSource = (
  steps: string[],
  functionName = 'slug',
) => `/** Turns a title into the last part of its address. */
export function ${functionName}(title) {
  return title
${steps.map((step) => `    .${step}`).join('\n')};
}
`;

const appendTest = (tests: string, name: string, title: string, expected: string) => `${tests}
test('${name}', () => {
  assert.equal(slug('${title}'), '${expected}');
});
`;

const dashSteps = ['toLowerCase()', "replace(/[^a-z0-9]+/g, '-')", "replace(/^-|-$/g, '')"];
const firstTests = appendTest(sampleFiles['slug.test.js'], 'drops punctuation', 'Ready, set... go!', 'ready-set-go');
const accentSteps = ["normalize('NFD')", "replace(/\\p{M}/gu, '')", ...dashSteps];
const secondTests = appendTest(firstTests, 'keeps the letter under an accent', 'Crème brûlée', 'creme-brulee');

const createUrlSource = (functionName: string) => `import { ${functionName} } from './slug.js';

export const getPostUrl = (title) => '/posts/' + ${functionName}(title);
`;

const urlTests = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { getPostUrl } from './url.js';

test('puts the slug under /posts', () => {
  assert.equal(getPostUrl('Hello World'), '/posts/hello-world');
});
`;

type Localize = (english: string, chinese: string) => string;

/** Each subtask passes the check alone, and they merge without a conflict. The same repair fits either order. */
const createDelegation = (localize: Localize) => ({
  subtasks: [
    {
      title: localize('Rename to toSlug', '改名为 toSlug'),
      instruction: localize(
        'Rename slug() to toSlug(), in slug.js and slug.test.js. The tests must pass.',
        '在 slug.js 和 slug.test.js 中把 slug() 改名为 toSlug()。测试必须通过。',
      ),
      files: {
        'slug.js': createSlugSource(accentSteps, 'toSlug'),
        'slug.test.js': secondTests.replaceAll(/\bslug(?=\(| \})/g, 'toSlug'),
      },
      report: localize('Renamed the function and its callers.', '已重命名该函数及其调用处。'),
    },
    {
      title: localize('Add getPostUrl', '添加 getPostUrl'),
      instruction: localize(
        'Add getPostUrl(title) in url.js, with a test: "Hello World" gives "/posts/hello-world".',
        '在 url.js 中添加 getPostUrl(title) 并加上测试：“Hello World” 得到 “/posts/hello-world”。',
      ),
      files: { 'url.js': createUrlSource('slug'), 'url.test.js': urlTests },
      report: localize('Added getPostUrl() and its test.', '已添加 getPostUrl() 及其测试。'),
    },
  ],
  approval: localize(
    'The diff is right, and the check passes in its worktree.',
    '差异正确，检查在它的工作树中已通过。',
  ),
  rejection: localize(
    'Each subtask passes alone, but together they fail: url.js imports the old name. The merge queue kept the later one out, so I am sending it back.',
    '两个子任务单独都能通过，合在一起却失败了：url.js 导入的是旧名称。合并队列拦下了后一个，我把它退回修复。',
  ),
  repair: {
    instruction: localize(
      'On the merged tree, url.js imports slug(), which is now toSlug(). Update url.js so that the tests pass.',
      '在合并后的代码中，url.js 导入的 slug() 已改名为 toSlug()。请修改 url.js，使测试通过。',
    ),
    files: { 'url.js': createUrlSource('toSlug') },
    report: localize('url.js now imports toSlug().', 'url.js 现在导入 toSlug()。'),
  },
  result: {
    title: localize('Clean up slugs, and add post URLs', '清理 slug 并添加文章网址'),
    summary: localize(
      'Both subtasks are integrated, and the check passes on the result. Subtasks, in the header, has the rounds of each. Now close this Task with the red power button and press Reopen: this same conversation comes back.',
      '两个子任务都已集成，检查在合并结果上已通过。顶栏的“子任务”里有各自的轮次。现在用红色电源按钮关闭此任务，再按“重新打开”：同一个对话会回来。',
    ),
  },
});

const createRounds = (localize: Localize) => [
  {
    instruction: localize(
      `Goal: slug() gives only a-z, 0-9 and single dashes.
Scope: slug.js and slug.test.js.
Acceptance: "Ready, set... go!" gives "ready-set-go", "Crème brûlée" gives "creme-brulee", and each has a test.`,
      `目标：slug() 只输出 a-z、0-9 和单个连字符。
范围：slug.js 和 slug.test.js。
验收：“Ready, set... go!” 得到 “ready-set-go”，“Crème brûlée” 得到 “creme-brulee”，并且各有测试。`,
    ),
    files: { 'slug.js': createSlugSource(dashSteps), 'slug.test.js': firstTests },
    report: localize(
      'Everything but letters and digits now becomes one dash. Added a test for punctuation.',
      '字母和数字以外的字符现在都会变成一个连字符。已添加标点的测试。',
    ),
    verdict: 'changes-requested',
    review: localize(
      'The diff handles punctuation but cuts accented letters out: the dessert becomes cr-me-br-l-e, and no test covers it.',
      '标点处理好了，但带重音的字母被删掉了：那道甜点变成了 cr-me-br-l-e，也没有测试覆盖。',
    ),
  },
  {
    instruction: localize(
      `Goal: accented letters keep their base letter.
Scope: slug.js and slug.test.js.
Acceptance: a test shows that "Crème brûlée" gives "creme-brulee".`,
      `目标：带重音的字母保留其基本字母。
范围：slug.js 和 slug.test.js。
验收：有测试证明 “Crème brûlée” 得到 “creme-brulee”。`,
    ),
    question: localize(
      'Letters such as ß and ø have no accent to split off. Shall I add a transliteration table for them?',
      'ß 和 ø 这类字母没有可拆出的重音。要为它们加一张转写表吗？',
    ),
    answer: localize(
      'No. The request is about accents, so keep it without a table.',
      '不用。需求只涉及重音，不要加表。',
    ),
    files: {
      'slug.js': createSlugSource(accentSteps),
      'slug.test.js': secondTests,
    },
    report: localize(
      'Accents are now split off and dropped before the dashes go in. Added the missing test.',
      '现在先拆出并去掉重音，再插入连字符。已补上缺少的测试。',
    ),
    verdict: 'approved',
    delegation: createDelegation(localize),
    review: localize(
      'Both criteria are met. The other two changes touch different files, so two executors can make them at once.',
      '两项标准都已满足。另外两项改动涉及不同的文件，可以交给两个执行者同时进行。',
    ),
  },
];

/** The demo in `language`. `script` has the scripted agents' format; `turnMs` lets a viewer follow each step. */
export function createScenario(language: 'en' | 'zh-CN') {
  const localize: Localize = (english, chinese) => (language === 'en' ? english : chinese);
  return {
    title: localize('Demo with scripted agents', '脚本智能体演示'),
    request: localize(
      'slug() lets punctuation and accents into our addresses. Please fix that, with tests. Then rename it to toSlug(), and add getPostUrl().',
      'slug() 会把标点和重音带进网址。请修复，并加上测试。然后把它改名为 toSlug()，再添加 getPostUrl()。',
    ),
    script: { behaviours: { all: { auto: createRounds(localize), turnMs: 700 }, 'planner#1': { startup: ['trust'] } } },
  };
}
