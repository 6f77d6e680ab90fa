const SECRET_NAME = /pass(w|\b|_)|pwd|secret(?!_data|box)|token|credential|private|(_|\b)(auth|psk|key)(orization)?\b/i;
const ADDRESS_WITH_PASSWORD = /:\/\/[^/\s@]+@/;

/** Whether a line or a value should stay out of the output. It errs on the side of yes. */
export function mayHoldSecret(text: string): boolean {
  return SECRET_NAME.test(text) || ADDRESS_WITH_PASSWORD.test(text) || /PRIVATE KEY|[A-Za-z\d+=]{40}/.test(text);
}
