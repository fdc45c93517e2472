/**
 * Server modules that the CLI runs in its own process. Each is imported lazily, so that other commands start quickly.
 */
export const loadServer = () => import('./serve.ts');
export const loadDoctor = () => import('./doctor/diagnose.ts');
export const loadRepositories = () => import('./git/repository.ts');
export const loadInitializer = () => import('./git/initialize.ts');
export const loadDatabaseFile = () => import('./database/database-file.ts');
export { getBuiltFilePath, getInstallationId } from './installation.ts';
