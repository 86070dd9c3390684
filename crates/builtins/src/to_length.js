// https://tc39.es/ecma262/#sec-tolength
(function toLength(value) {
  return typeof value === "number" && (value & 0x7fffffff) === value ? value | 0 : toLengthSlowly(value);
})
