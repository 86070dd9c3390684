// https://tc39.es/ecma262/#sec-array.prototype.map
(function map(callback, thisArg = undefined) {
  const array = $IsObject(this) ? this : toObject(this, "map");
  const length = toLength(array.length);
  if (typeof callback !== "function") throwNotCallable(callback);
  const result = arraySpeciesCreate(array, length);
  for (let index = 0; index < length; index++) {
    if (index in array) $DefineElement(result, index, $Call(callback, thisArg, array[index], index, array));
  }
  return result;
})
