import * as z from 'zod';
import type { LaunchRequest } from '../adapter.ts';
import { parseConfig, readConfigLayers } from './config-layers.ts';

const WithoutExporter = z.object({ otel: z.object({ exporter: z.literal('none').optional() }).optional() });

/** Codex may accept TOML that this parser rejects, so unparsable `settings` that mention `otel` return true. */
function hasExporterSetting(settings: string): boolean {
  try {
    return !WithoutExporter.safeParse(parseConfig(settings)).success;
  } catch {
    return settings.includes('otel');
  }
}

/**
 * Codex has one log exporter. Tandem's would replace the user's or be merged into it, which sends the user's headers to
 * Tandem or makes Codex fail to start. Binding works without Tandem's exporter, so uncertain cases return true.
 */
export const mayHaveOwnLogExporter = async (request: LaunchRequest): Promise<boolean> =>
  (await readConfigLayers(request)).some(hasExporterSetting);
