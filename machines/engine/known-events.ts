/** XState's types accept any key in `on`, since TypeScript allows excess properties in an inferred type argument. */

type OwnEventTypes<Config> = Config extends { on?: infer Handlers } ? keyof NonNullable<Handlers> : never;

/** The event types for which `Config` or one of its descendant states has a transition. */
type HandledEventTypes<Config> =
  | OwnEventTypes<Config>
  | (Config extends { states: infer States }
      ? { [Name in keyof States]: HandledEventTypes<States[Name]> }[keyof States]
      : never);

/** `selectTransitions` matches whole event types and `*`, so a partial wildcard such as `session.*` is unknown too. */
type UnknownEventTypes<Config, Base> = Exclude<HandledEventTypes<Config>, Exclude<OwnEventTypes<Base>, `${string}.*`>>;

type CheckedConfig<Config, Base> = [UnknownEventTypes<Config, Base>] extends [never]
  ? Config
  : { unknownEventType: UnknownEventTypes<Config, Base> };

/** Returns `config`, with a type that `createMachine` rejects if it handles an event that `_setup` does not declare. */
export const requireKnownEvents = <Base, const Config extends Base>(
  _setup: { createMachine: (config: Base) => unknown },
  config: Config,
) => config as CheckedConfig<Config, Base>;
