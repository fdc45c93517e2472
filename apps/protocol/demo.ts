/** The names of the demo's agents. The server knows them, and `agentList` omits them. */
export const DEMO_PLANNER = 'demo-planner';
export const DEMO_EXECUTOR = 'demo-executor';
