// Loads the bundle with the bytecode that the build saved, which spares a plan most of its start-up time.
// Node 20 has no compile cache of its own. V8 ignores a cache that another version of it made.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

const filename = path.join(__dirname, '../dist/kplan.cjs');
const cacheFile = `${filename}.bytecode`;
const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });

script.runInThisContext()(module, require, filename);
module.exports = { ...module.exports, saveBytecode: () => writeFileSync(cacheFile, script.createCachedData()) };
