import { Float, type Value } from './value.js';

const NULL = /^(?:~|null|Null|NULL|)$/;
const TRUE = /^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^[-+]?(?:0b[01_]+|0[0-7_]+|0|[1-9][\d_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)+)$/;
const FLOAT =
  /^(?:[-+]?\d[\d_]*\.[\d_]*(?:[eE][-+]\d+)?|\.\d[\d_]*(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*)$/;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

/** The type that PyYAML gives an unquoted scalar. Neither of the `yaml` package's schemas matches it. */
export function resolvePlainScalar(source: string): Value {
  if (NULL.test(source)) return null;
  if (TRUE.test(source)) return true;
  if (FALSE.test(source)) return false;
  if (INTEGER.test(source)) return signed(source, parseInteger);
  if (FLOAT.test(source)) return new Float(signed(source, parseBase60), source);
  if (NOT_FINITE.test(source)) return new Float(/nan/i.test(source) ? NaN : signed(source, () => Infinity), source);
  return source;
}

function signed(source: string, parse: (digits: string) => number): number {
  const magnitude = parse(source.replace(/^[-+]|_/g, ''));
  return source.startsWith('-') && magnitude !== 0 ? -magnitude : magnitude;
}

function parseInteger(digits: string): number {
  return /^0\d/.test(digits) ? parseInt(digits, 8) : parseBase60(digits);
}

function parseBase60(digits: string): number {
  return digits.split(':').reduce((total, part) => total * 60 + Number(part), 0);
}
