import manifest from '#package' with { type: 'json' };

export const { version } = manifest;

export const minimumNodeVersion = Number(manifest.engines.node.replace('>=', ''));
