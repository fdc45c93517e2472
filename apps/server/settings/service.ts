import { AppError } from '#protocol/errors';
import { Settings } from '#protocol/settings';
import { canPlan, listAgentNames, resolveAgent, type Agent } from '../agents/catalog.ts';
import { readSettings } from './file.ts';

/** An invalid `config.json` makes launches fail with the cause. Running Tasks use the last valid settings. */
export class SettingsService {
  readonly #dataDirectory: string;
  readonly #demoAgents: Settings['agents'];
  #lastValid = Settings.parse({});

  constructor(dataDirectory: string, demoAgents: Settings['agents']) {
    this.#dataDirectory = dataDirectory;
    this.#demoAgents = demoAgents;
    this.readOrLast();
  }

  get last(): Settings {
    return this.#lastValid;
  }

  read(): Settings {
    return (this.#lastValid = readSettings(this.#dataDirectory));
  }

  /** An agent of the settings, or one of the demo's. */
  getAgent(name: string, settings = this.read()): Agent {
    const agents = this.#demoAgents;
    return resolveAgent(Object.hasOwn(agents, name) ? { ...settings, agents } : settings, name);
  }

  /** The agents that can plan, with the configured planner first. */
  listPlanners(): Agent[] {
    const settings = this.read();
    const names = new Set([resolveAgent(settings, settings.planner).name, ...listAgentNames(settings)]);
    return [...names].map((name) => resolveAgent(settings, name)).filter(({ adapter }) => canPlan(adapter));
  }

  readOrLast(): Settings {
    try {
      return this.read();
    } catch (error) {
      if (error instanceof AppError) return this.#lastValid;
      throw error;
    }
  }
}
