import type { Command } from '@oclif/core';

/** Command classes stay light: each imports its feature inside `run`, so that start-up pays only for one. */
export const COMMANDS: Record<string, Command.Class> = {};
