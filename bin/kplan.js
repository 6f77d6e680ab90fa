#!/usr/bin/env node
require('./surroundings.js');

const isWritten = (stream) => stream.writableLength === 0 && !stream.errored;

/** Left to end by itself, Node first collects the garbage. After an error, other work may still have to clean up. */
function exitEarly() {
  if (process.exitCode !== 2 && [process.stdout, process.stderr].every(isWritten)) process.exit();
}

void require('./bundle.js').main(process.argv.slice(2)).then(exitEarly);
