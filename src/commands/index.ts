import type { Command } from '@oclif/core';
import { CatalogList } from './catalog/list.js';
import { CatalogShow } from './catalog/show.js';
import { CatalogSync } from './catalog/sync.js';

/** Command classes stay light: each imports its feature inside `run`, so that start-up pays only for one. */
export const COMMANDS: Record<string, Command.Class> = {
  'catalog:list': CatalogList,
  'catalog:show': CatalogShow,
  'catalog:sync': CatalogSync,
};
