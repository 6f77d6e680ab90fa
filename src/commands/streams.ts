import { fstatSync, writeFileSync } from 'node:fs';

/** Node writes to a file once, and drops what a full disk does not take. */
function writeWhole(stream: NodeJS.WriteStream & { fd: number }): void {
  stream._write = (chunk: Buffer, _, done) => {
    try {
      writeFileSync(stream.fd, chunk);
      done();
    } catch (error) {
      done(error as Error);
    }
  };
}

/** Output that is lost ends in exit 2. The command goes on in any case, so that it cleans up and reaches its verdict. */
export function guardStreams(): void {
  for (const stream of [process.stdout, process.stderr]) {
    if (fstatSync(stream.fd).isFile()) writeWhole(stream);
    // oclif's own listener throws.
    stream.removeAllListeners('error').on('error', ({ code }: NodeJS.ErrnoException) => {
      // A reader that has gone, such as `head`, wanted no more.
      if (code === 'EPIPE') return;
      if (stream === process.stdout) process.stderr.write(`kplan: The output could not be written (${code}).\n`);
      process.once('exit', () => (process.exitCode = 2));
    });
  }
}
