const SECRET_NAME = /pass(w|\b|_)|pwd|secret(?!_data|box)|token|credential|private|(_|\b)(auth|psk|key)(orization)?\b/i;
const ADDRESS_WITH_PASSWORD = /:\/\/[^/\s@]+@|[?&-](sig(nature)?|apikey)=/i;

/** Whether a line or a value should stay out of the output. It errs on the side of yes. */
export function mayHoldSecret(text: string): boolean {
  return SECRET_NAME.test(text) || ADDRESS_WITH_PASSWORD.test(text) || /PRIVATE KEY|[A-Za-z\d+=]{40}/.test(text);
}

const ASSIGNMENT = /([\w.-]+)(["']?\s*[:=]\s*)("[^"]*"|'[^']*'|\S+)/g;
const HARMLESS = /^["']?(true|false|yes|no|\{\{.*|\[\]|\{\}|[|>]-?|!vault|\/\S*|~\/\S*)?["']?,?$/i;

/** Inside a value: a parameter of an address, or a flag. */
const PARAMETER = /(?<![\w.-])([\w.-]+)=([^\s&?"'=][^\s&?"']*)/g;
const SIGNATURE = /(^|-)sig(nature)?$|apikey/i;

/** A line of a file with what looks like a secret starred out. */
export function maskSecrets(line: string): string {
  return line
    .replace(/(:\/\/)[^/\s@]+@/g, '$1***@')
    .replace(/[A-Za-z\d+=]{41,}/g, '***')
    .replace(ASSIGNMENT, (whole, name: string, joint: string, value: string) =>
      SECRET_NAME.test(name) && !HARMLESS.test(value) ? `${name}${joint}***` : whole,
    )
    .replace(PARAMETER, (whole, name: string, value: string) =>
      (SECRET_NAME.test(name) || SIGNATURE.test(name)) && !HARMLESS.test(value) ? `${name}=***` : whole,
    );
}
